import { match } from "node:assert";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { keysInSync } from "../../src/matrix/crypto/key-update.ts";
import { Device } from "../../test/crypto/device.ts";
import { register, unique } from "../../test/support/homeserver.ts";
import { inventHistory, storeHistory } from "../support/history.ts";
import { figure, report, sideBySide } from "../support/measure.ts";
import type { Stage } from "../support/stage.ts";

/** Lets Synapse finish with one answer before the next question. */
const PAUSE = 60;

/** One person who asks one bot for `!stats`. */
class Conversation {
  #since = "";

  constructor(
    private readonly person: Device,
    private readonly bot: string,
    readonly room: `!${string}`,
    private readonly encrypted: boolean,
  ) {}

  /** From sending the question to the sync that brings the answer. The person's own cryptography is left out. */
  async roundTrip(expected: RegExp): Promise<number> {
    const { person, bot, room, encrypted } = this;
    const question = { msgtype: "m.text", body: "!stats" };
    const audience = { id: room, members: [person.id, bot], settings: {} };
    const sealed = encrypted && (await person.encryption.encrypt(audience, "m.room.message", question));
    await this.#sync(0);
    await sleep(PAUSE);

    const start = performance.now();
    const path = `/rooms/${room}/send/${sealed ? "m.room.encrypted" : "m.room.message"}/${randomUUID()}`;
    const [, { answer, at }] = await Promise.all([
      person.call("PUT", path, sealed || question),
      this.#answer(),
    ]);
    const clear = encrypted ? await person.encryption.decrypt(room, answer) : answer;
    match(clear.content.body, expected);
    return at - start;
  }

  async #answer() {
    for (const deadline = performance.now() + 30_000; performance.now() < deadline; ) {
      const { events, at } = await this.#sync(10_000);
      if (events.length > 0) return { answer: events[0], at };
    }
    throw new Error(`${this.bot} did not answer`);
  }

  async #sync(timeout: number) {
    const filter = encodeURIComponent(JSON.stringify({ room: { timeline: { senders: [this.bot] } } }));
    const response = await this.person.call("GET", `/sync?timeout=${timeout}&filter=${filter}${this.#since}`);
    const at = performance.now();
    this.#since = `&since=${response.next_batch}`;
    await this.person.encryption.receive(keysInSync(response));
    return { events: response.rooms?.join?.[this.room]?.timeline?.events ?? [], at };
  }
}

export async function chat(stage: Stage): Promise<void> {
  const synapse = await stage.homeserver();
  const open = async (): Promise<Device> => Device.open(synapse, await register(synapse, unique("asker")));
  const [ana, ben, eve] = [await open(), await open(), await open()];
  const bot = await stage.bot({ admins: [ana.id, ben.id] });
  const echo = await register(synapse, unique("echo"));
  await stage.baseline("echo-bot", { ...echo, homeserver: synapse.url });

  const meet = async (person: Device, id: string, encrypted: boolean): Promise<Conversation> => {
    const room = await person.createRoom({ invite: [id], is_direct: true, encrypted });
    await person.waitForMember(room, id);
    return new Conversation(person, id, room, encrypted);
  };
  const plain = await meet(ana, bot.id, false);
  const encrypted = await meet(ben, bot.id, true);
  const stock = await meet(eve, echo.userId, false);
  await bot.stop();
  const seats = [
    { person: ana.id, room: plain.room, shared: false },
    { person: ben.id, room: encrypted.room, shared: false },
  ];
  storeHistory(bot.dataDir, inventHistory(seats, 5000));
  await bot.start();
  // Its greetings must not pass for answers.
  await sleep(3000);

  const times = await sideBySide(stage.size(101), {
    plain: () => plain.roundTrip(/class-19/),
    encrypted: () => encrypted.roundTrip(/class-19/),
    stock: () => stock.roundTrip(/^!stats$/),
  });
  report("!stats over 20 classes, through Synapse", {
    plain: figure(times.plain, " ms"),
    encrypted: figure(times.encrypted, " ms"),
    "stock echo bot": figure(times.stock, " ms"),
    ratios: `${figure(times.plain / times.stock, "×")} and ${figure(times.encrypted / times.stock, "×")}`,
  });
  await Promise.all([ana, ben, eve].map((person) => person.close()));
}
