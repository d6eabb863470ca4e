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

  const rates = await sideBySide(stage.size(5), {
    async nudgeloop() {
      const rate = await publish(ours, `/hooks/ntfy/${bot.token}`);
      // Otherwise the bot and Synapse would take the cores from ntfy's turn.
      deliveryTimes.push(await millisecondsOf(() => until("delivery", isDelivered, DELIVERY_TIMEOUT)));
      return rate;
    },
    // ntfy slows down as its database grows, so each turn gets an empty one.
    async ntfy() {
      const server = await startNtfy(await mkdtemp(join(stage.folder, "ntfy-")));
      const rate = await publish(new Client(server.url), "");
      strictEqual(countOf(server.database, "messages"), bodies.length);
      await server.child.end("SIGKILL");
      return rate;
    },
  });
  const published = deliveryTimes.length * bodies.length;
  strictEqual(countOf(databaseOf(bot), "deliveries WHERE sent_at IS NOT NULL"), published);
  report(`Publications stored, ${CONNECTIONS} connections`, {
    nudgeloop: figure(rates.nudgeloop, "/s"),
    [`ntfy ${version}`]: figure(rates.ntfy, "/s"),
    ratio: figure(rates.nudgeloop / rates.ntfy, "×"),
    [`all ${figure(bodies.length)} in Matrix after`]: figure(median(deliveryTimes) / 1000, " s"),
  });
}
