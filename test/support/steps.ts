import { expect } from "vitest";
import type { Bot } from "./bot.ts";
import { unique } from "./homeserver.ts";
import type { Person, RoomOptions } from "./person.ts";

export const URGENT = { urgency: 1 };

/** The homeserver shows a join before the bot has heard of it, so this waits for the bot's greeting. */
export async function roomWith(bot: Bot, host: Person, options: RoomOptions = {}) {
  const room = await host.createRoom({ ...options, invite: [bot.id, ...(options.invite ?? [])] });
  await host.waitForMessage(room, "Hello");
  if (options.encrypted) {
    // The two sides take turns, because Synapse may not push a key that is sent at the same instant as another.
    await host.say(room, "!help");
    await host.waitForMessage(room, "!stats");
  }
  return room;
}

/** From now on only moderators may post in the room. */
export async function silence(room: string, moderator: Person) {
  const levels = await moderator.call("GET", `/rooms/${room}/state/m.room.power_levels`);
  await moderator.setState(room, "m.room.power_levels", { ...levels, events_default: 50 });
}

/** Urgent, so that the gate lets it through whatever came before. */
export async function deliver(bot: Bot, to: string, text: string) {
  return bot.delivered((await bot.nudge(to, text, URGENT)).id);
}

export function expectOutcome(bot: Bot, nudge: { id: string }, outcome: string) {
  return expect.poll(async () => (await bot.read(nudge.id)).outcome).toBe(outcome);
}

/** The person reads a nudge, and the bot reads their answer. */
export async function expectBothWays(bot: Bot, person: Person, room: string) {
  const text = unique("Stretch");
  const nudge = await deliver(bot, room, text);
  await person.waitForMessage(room, text);
  await person.reply(room, nudge.event_id, "+");
  await expectOutcome(bot, nudge, "accepted");
}

/** The texts of the nudges in a room, oldest first. Answers and greetings are notices. */
export async function nudgesIn(room: string, reader: Person) {
  const messages = await reader.messages(room);
  return messages.filter(({ content }) => content.msgtype === "m.text").map(({ content }) => content.body);
}

/** The user's devices that have keys, each with its fingerprint, and their cross-signing master key. */
export async function keysOf(user: string, asker: Person) {
  const { device_keys, master_keys } = await asker.call("POST", "/keys/query", {
    device_keys: { [user]: [] },
  });
  const devices = Object.entries(device_keys[user] ?? {}).map(([id, { keys }]) => [
    id,
    keys[`ed25519:${id}`],
  ]);
  return { devices: Object.fromEntries(devices), identity: Object.keys(master_keys[user]?.keys ?? {})[0] };
}

export function numbered(label: string, amount: number) {
  return Array.from({ length: amount }, (_, index) => `${label} ${index + 1}`);
}
