import { createAppservice } from "../../test/support/appservice.ts";
import { Synapse } from "../../test/support/homeserver.ts";
import { Dice } from "./dice.ts";
import { Outages, strikeAtRandom } from "./faults.ts";
import { type Result, Trial } from "./trial.ts";

export interface Plan {
  seed: number;
  /** For the bot user and the appservice together, as are the kills. */
  nudges: number;
  kills: number;
  restarts: number;
  /** After this no nudge is added, and what has happened so far is checked. */
  minutes: number;
}

/** Runs a bot user and an appservice side by side on one Synapse. `onProgress` hears a share from 0 to 1. */
export async function soak(
  { seed, nudges, kills, restarts, minutes }: Plan,
  onProgress?: (share: number) => void,
): Promise<Result[]> {
  const dice = new Dice(String(seed));
  const timeIsUp = AbortSignal.timeout(minutes * 60_000);
  const appservice = await createAppservice();
  const synapse = await Synapse.start({ registrations: [appservice.path] });
  const outages = new Outages(synapse);
  const trials: Trial[] = [];
  const progress = (): number => trials.reduce((sum, { started }) => sum + started, 0) / nudges;
  const timer = setInterval(() => onProgress?.(progress()), 30_000);
  try {
    for (const mode of [undefined, appservice]) trials.push(await Trial.start(synapse, mode, dice));
    await Promise.all(trials.map((trial) => trial.openRooms(outages)));
    await Promise.all([
      ...trials.map((trial) => trial.run(Math.ceil(nudges / 2), Math.ceil(kills / 2), timeIsUp)),
      strikeAtRandom(outages, restarts, progress, dice.for("restarts"), timeIsUp),
    ]);
    return await Promise.all(trials.map((trial) => trial.judge(outages.restarts)));
  } finally {
    clearInterval(timer);
    await Promise.all(trials.map((trial) => trial.close()));
    await synapse.close();
  }
}
