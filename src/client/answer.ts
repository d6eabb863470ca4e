import { Refusal } from "../base/refusal.ts";
import { SECOND } from "../base/time/clock.ts";
import type { Nudge } from "./types.ts";

/** Short enough for the idle limit of a proxy. */
const LONG_POLL_SECONDS = 50;

/**
 * Reads a question until it has an answer or can no longer get one. With a `deadline` it also ends then, and until
 * then it outlasts a restart of the bot.
 */
export async function waitForAnswer(
  read: (wait: number) => Promise<Nudge>,
  deadline?: number,
): Promise<Nudge> {
  const left = (): number => (deadline ?? Number.POSITIVE_INFINITY) - Date.now();
  let wasCutShort = false;
  for (;;) {
    const [wait, start] = [Math.min(LONG_POLL_SECONDS, Math.max(0, left() / SECOND)), Date.now()];
    try {
      const nudge = await read(wait);
      // The bot cuts a wait short when it stops, and each time when nothing more can come.
      const isCutShort = Date.now() - start < (wait * SECOND) / 2;
      if (nudge.answer || nudge.closed || left() <= 0 || (isCutShort && wasCutShort)) return nudge;
      wasCutShort = isCutShort;
    } catch (error) {
      const willPass = error instanceof Refusal && error.code === "unavailable";
      if (!willPass || deadline === undefined || left() <= SECOND) throw error;
      wasCutShort = false;
      await new Promise((resolve) => setTimeout(resolve, SECOND));
    }
  }
}
