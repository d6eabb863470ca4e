import { strictEqual } from "node:assert";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { until } from "../../test/support/until.ts";
import { ntfyVersion, startNtfy } from "../baselines/ntfy.ts";
import { Client } from "../support/client.ts";
import { CLASSES, pick, TEXT } from "../support/history.ts";
import { figure, median, millisecondsOf, report, sideBySide } from "../support/measure.ts";
import { countOf, databaseOf, type Stage } from "../support/stage.ts";

const CONNECTIONS = 32;
const BURSTS = 5;
const DELIVERY_TIMEOUT = 300_000;

/** The same publications to nudgeloop, with its default settings, and to the real ntfy server. */
export async function ntfy(stage: Stage): Promise<void> {
  const version = ntfyVersion();
  if (version === undefined) {
    console.log("  Skipped: put the ntfy server on the PATH, or name it in NTFY_SERVER.");
    return;
  }
  const bot = await stage.bot({ config: { gate: { fold: true } } });
  await stage.seat(bot);

  const bodies = Array<string>(stage.size(4000)).fill(TEXT);
  const publish = (client: Client, base: string): Promise<number> =>
    client.rate("POST", () => `${base}/${pick(CLASSES)}`, bodies, CONNECTIONS);
  const ours = new Client(bot.url);
  const isDelivered = (): boolean =>
    countOf(databaseOf(bot), "deliveries WHERE state = 'queued'") + countOf(databaseOf(bot), "outbox") === 0;
  const deliveryTimes: number[] = [];

  const firstBursts: number[] = [];
  // ntfy slows down as its database grows, so each burst gets an empty one.
  const toNtfy = async (): Promise<number> => {
    const server = await startNtfy(await mkdtemp(join(stage.folder, "ntfy-")));
    const rate = await publish(new Client(server.url), "");
    strictEqual(countOf(server.database, "messages"), bodies.length);
    await server.child.end("SIGKILL");
    return rate;
  };

  const rates = await sideBySide(stage.size(3), {
    async nudgeloop() {
      const bursts = await inBursts(() => publish(ours, `/hooks/ntfy/${bot.token}`));
      firstBursts.push(bursts[0]);
      // Otherwise the bot and Synapse would take the cores from ntfy's turn.
      deliveryTimes.push(await millisecondsOf(() => until("delivery", isDelivered, DELIVERY_TIMEOUT)));
      return overall(bursts);
    },
    ntfy: async () => overall(await inBursts(toNtfy)),
  });
  const published = deliveryTimes.length * BURSTS * bodies.length;
  strictEqual(countOf(databaseOf(bot), "deliveries WHERE sent_at IS NOT NULL"), published);
  report(`Publications stored, ${CONNECTIONS} connections`, {
    nudgeloop: figure(rates.nudgeloop, "/s"),
    [`ntfy ${version}`]: figure(rates.ntfy, "/s"),
    ratio: figure(rates.nudgeloop / rates.ntfy, "×"),
    "nudgeloop's first burst after a rest": figure(median(firstBursts), "/s"),
    "all in Matrix after": figure(median(deliveryTimes) / 1000, " s"),
  });
}

async function inBursts(burst: () => Promise<number>): Promise<number[]> {
  const rates: number[] = [];
  while (rates.length < BURSTS) rates.push(await burst());
  return rates;
}

/** The rate over bursts of equal size. */
function overall(rates: number[]): number {
  return rates.length / rates.reduce((time, rate) => time + 1 / rate, 0);
}
