import { strictEqual } from "node:assert";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../../scripts/synapse/free-port.ts";
import type { Bot } from "../../test/support/bot.ts";
import type { Person, RoomEvent } from "../../test/support/person.ts";
import { until } from "../../test/support/until.ts";
import { Client } from "../support/client.ts";
import { Listener } from "../support/listener.ts";
import { figure, millisecondsOf, report, sideBySide } from "../support/measure.ts";
import { countOf, databaseOf, type Stage } from "../support/stage.ts";

/** Lets Synapse finish with one event, and take the next sync, before the clock starts. */
const PAUSE = 100;
const BURST = 15;
const FIRST_CHOICE = "1️⃣";

/** One person's direct chat with a sender. */
interface Side {
  person: Person;
  room: string;
  send(body: string, isQuestion: boolean): Promise<unknown>;
  /** Does what the sender must do itself for a tap on this message to reach the callback. */
  forward(question: RoomEvent): Promise<unknown>;
}

/** From a request to the person's sync, and from their tap to the sender's callback. */
export async function latency(stage: Stage): Promise<void> {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const receiver = createServer(async (request, response) => {
    const { type } = JSON.parse(await text(request));
    response.writeHead(204).end();
    receiver.emit(type);
  }).listen(port, "127.0.0.1");
  stage.atEnd(() => receiver.close().closeAllConnections());

  const bot = await botThatMayCall(stage, origin);
  const settle = async (): Promise<void> => {
    const isIdle = (): boolean =>
      ["outbox", "tap_targets"].every((table) => countOf(databaseOf(bot), table) === 0);
    await until("the send queue to empty", isIdle);
    await sleep(PAUSE);
  };
  const ours = await Conversation.start(await throughBot(stage, bot, origin), settle);
  const direct = await Conversation.start(await straight(stage, origin), settle);
  const works = {
    "From a POST to the person's sync": (each: Conversation) => each.timeToSync(),
    "From a tap to the callback": (each: Conversation) => each.timeToCallback(receiver),
  };
  for (const [name, work] of Object.entries(works)) {
    const times = await sideBySide(stage.size(101), { ours: () => work(ours), direct: () => work(direct) });
    report(name, {
      nudgeloop: figure(times.ours, " ms"),
      "straight to Synapse": figure(times.direct, " ms"),
      ratio: figure(times.ours / times.direct, "×"),
    });
  }
}

class Conversation {
  private constructor(
    private readonly side: Side,
    private readonly listener: Listener,
    private readonly settle: () => Promise<void>,
  ) {}

  static async start(side: Side, settle: () => Promise<void>): Promise<Conversation> {
    const listener = new Listener(side.person, side.room);
    await listener.catchUp();
    return new Conversation(side, listener, settle);
  }

  async timeToSync(): Promise<number> {
    return (await this.#deliver(false)).time;
  }

  async timeToCallback(receiver: Server): Promise<number> {
    const { person, room, forward } = this.side;
    const { message } = await this.#deliver(true);
    const forwarded = forward(message);
    await this.settle();
    const called = once(receiver, "answer", { signal: AbortSignal.timeout(30_000) });
    const tapped = person.react(room, message.event_id, FIRST_CHOICE);
    const time = await millisecondsOf(() => called);
    await Promise.all([tapped, forwarded]);
    return time;
  }

  async #deliver(isQuestion: boolean): Promise<{ message: RoomEvent; time: number }> {
    const body = `Rain at five ${randomUUID()}`;
    const seen = this.listener.next(({ content }) => content.body?.includes(body) === true);
    await this.settle();
    const sent = this.side.send(body, isQuestion);
    const time = await millisecondsOf(() => seen);
    await sent;
    return { message: await seen, time };
  }
}

async function botThatMayCall(stage: Stage, origin: string): Promise<Bot> {
  const bot = await stage.bot();
  const token = { name: "test", token: bot.token, callbacks: { allow: [origin] } };
  await bot.configure({ http: { port: Number(new URL(bot.url).port), tokens: [token] } });
  await bot.restart();
  return bot;
}

async function throughBot(stage: Stage, bot: Bot, callback_url: string): Promise<Side> {
  const [person] = stage.people;
  const room = await person.createRoom({ invite: [bot.id], is_direct: true });
  await person.waitForMessage(room, "!help");
  // Until a burst shows that this Synapse has no rate limit, the bot holds tap targets back.
  for (let sent = 0; sent < BURST; sent++) await bot.nudge(person.id, "Warming up");
  return {
    person,
    room,
    async send(body, isQuestion) {
      const fields = isQuestion ? { choices: ["Yes", "No"], callback_url } : {};
      strictEqual((await bot.nudge(person.id, body, fields)).decision, "send");
    },
    forward: async () => {},
  };
}

/** The least that a script could do: it stores nothing, and calls back from its own sync. */
async function straight(stage: Stage, origin: string): Promise<Side> {
  const [, person, script] = stage.people;
  const room = await person.createRoom({ invite: [script.id], is_direct: true });
  await script.join(room);
  const [listener, callback] = [new Listener(script, room), new Client(origin)];
  await listener.catchUp();
  return {
    person,
    room,
    send: (body) => script.say(room, body),
    async forward({ event_id }) {
      await listener.next(({ content }) => content["m.relates_to"]?.event_id === event_id);
      await callback.send("POST", "/", JSON.stringify({ type: "answer" }));
    },
  };
}
