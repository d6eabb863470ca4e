import { setTimeout as sleep } from "node:timers/promises";
import type { DeliveryEvent } from "../../src/nudges/deliveries/step.ts";
import { TEXT_LIFETIME } from "../../src/nudges/nudge.ts";
import type { Bot } from "../../test/support/bot.ts";
import { until } from "../../test/support/until.ts";
import { inventHistory, type Seat, storeHistory } from "../support/history.ts";
import { figure, longestStall, report } from "../support/measure.ts";
import { countOf, databaseOf, type Stage } from "../support/stage.ts";

/** Seeded work comes due this long after it was stored, by when the bot has started. */
const HEAD_START = 4000;

/** By then, the jobs that every start brings have run. */
const FIRST_JOBS = 3000;

/** What the running bot does with much data at once, and how long that keeps it from everything else. */
export async function stalls(stage: Stage): Promise<void> {
  const results: Record<string, Record<string, string>> = {};
  for (const size of [stage.size(10_000), stage.size(100_000)]) {
    const bot = await stage.bot();
    const scene = new Scene(stage, bot, await stage.seat(bot));
    for await (const { name, nudges, work } of scene.jobs(size)) {
      const start = performance.now();
      const stall = await longestStall(bot.url, work);
      results[name] ??= {};
      results[name][`${figure(nudges)} nudges:`] =
        `${figure((performance.now() - start) / 1000, " s")}, longest stall ${figure(stall, " ms")}`;
    }
    await bot.stop();
  }
  for (const [name, figures] of Object.entries(results)) report(name, figures);
}

interface Job {
  name: string;
  nudges: number;
  work: () => Promise<unknown>;
}

class Scene {
  constructor(
    private readonly stage: Stage,
    private readonly bot: Bot,
    private readonly seats: Seat[],
  ) {}

  async *jobs(size: number): AsyncGenerator<Job> {
    const [shared, own, held, old] = this.seats;
    const [host] = this.stage.people;
    await this.#store(() => [[inventHistory([shared], size)], [inventHistory([own], size)]]);
    yield { name: "Looking for rules after a start", nudges: size, work: () => sleep(FIRST_JOBS) };
    yield {
      name: "!stats chart",
      nudges: size,
      work: async () => {
        await host.say(own.room, "!stats chart");
        await host.waitForMessage(own.room, ({ content }) => content.msgtype === "m.image");
      },
    };
    yield {
      name: "Room upgrade",
      nudges: size,
      work: async () => {
        const { replacement_room } = await host.call("POST", `/rooms/${shared.room}/upgrade`, {
          new_version: "10",
        });
        await host.invite(replacement_room, this.bot.id);
        await this.#untilNone(`totals WHERE room_id = '${shared.room}'`);
      },
    };
    yield {
      name: "!forget",
      nudges: size,
      work: async () => {
        await host.say(own.room, "!forget confirm");
        await host.waitForMessage(own.room, "I erased", 300_000);
        await this.#untilNone(`totals WHERE recipient = '${own.person}'`);
      },
    };
    const nudges = size / 10;
    await this.#storeDue(held, nudges, (until) => ({
      type: "judged",
      decision: "digest",
      reason: { code: "gathered" },
      until,
    }));
    yield { name: "Digest", nudges, work: () => this.#untilNone("deliveries WHERE state = 'held'") };
    await until("the digest to be sent", () => countOf(databaseOf(this.bot), "outbox") === 0, 300_000);

    await this.#storeDue(old, nudges, (due) => ({
      type: "recorded",
      progress: {},
      since: due - TEXT_LIFETIME,
    }));
    yield {
      name: "Erasing old text",
      nudges,
      work: () => this.#untilNone(`jobs WHERE kind = 'delivery' AND due_at <= ${Date.now()}`),
    };
  }

  /** Resolves when they are due. */
  async #storeDue(seat: Seat, size: number, changes: (due: number) => DeliveryEvent): Promise<void> {
    const due = Date.now() + HEAD_START + size / 5;
    await this.#store(() => [[inventHistory([seat], size), changes(due)]]);
    await sleep(due - Date.now());
  }

  async #store(histories: () => [ReturnType<typeof inventHistory>, DeliveryEvent?][]): Promise<void> {
    await this.bot.stop();
    for (const [history, changes] of histories()) storeHistory(this.bot.dataDir, history, changes);
    await this.bot.start();
  }

  #untilNone(from: string): Promise<unknown> {
    const database = databaseOf(this.bot);
    return until(`no ${from}`, () => countOf(database, `(SELECT 1 FROM ${from} LIMIT 1)`) === 0, 300_000);
  }
}
