import { Refusal } from "../base/refusal.ts";
import { DAY, SECOND } from "../base/time/clock.ts";
import { waitForAnswer } from "../client/answer.ts";
import type { Nudge } from "../client/types.ts";
import { connectToBot } from "./bot-api.ts";
import { type NudgeOptions, requestOf, withNudgeOptions } from "./nudge-options.ts";
import { print, sharedOptions, subcommand } from "./subcommand.ts";

/** A failure ends with 1, so a script can tell the two apart. */
const UNANSWERED = 2;
const LONGEST_WAIT = 30 * DAY;

export const askCommand = withNudgeOptions(subcommand("ask", "ask a question, wait, and print the answer"))
  .option("--wait <seconds>", "how long to wait; the question then expires", "3600")
  .action(async (words: string[], options: NudgeOptions & { wait: string }, command) => {
    const patience = Number(options.wait) * SECOND;
    if (!(patience > 0 && patience <= LONGEST_WAIT))
      throw new Refusal("invalid", "--wait takes seconds, such as 600, for up to 30 days.");
    const shared = sharedOptions(command);
    const bot = await connectToBot({ config: shared.config, token: options.token });
    const request = await requestOf(words, options);
    const deadline = Date.now() + patience;
    const { id } = await bot.call<Nudge & { id: string }>("/v1/nudges", {
      ...request,
      ask: options.ask ?? !options.choice,
      expires_at: options.expiresAt ?? new Date(deadline).toISOString(),
    });
    const nudge = await waitForAnswer((wait) => bot.get(id, { wait }), deadline);
    const { answer } = nudge;
    if (answer || shared.json) print(shared, nudge, () => answer?.choice ?? answer?.text ?? "");
    if (answer) return;
    process.stderr.write(`nudgeloop: There is no answer. ${whyNot(nudge)}\n`);
    process.exitCode = UNANSWERED;
  });

function whyNot({ closed, sent_at, reason }: Nudge): string {
  if (closed && closed !== "expired") return `The question was ${closed}.`;
  return sent_at ? "Nobody answered in time." : `The question did not go out. ${reason}`;
}
