import { expect } from "vitest";
import { unique } from "../support/homeserver.ts";

/** Urgent, so that the gate lets it through whatever came before. */
export async function deliver(bot, to, text) {
  return bot.delivered((await bot.nudge(to, text, { urgency: 1 })).id);
}

export function expectOutcome(bot, nudge, outcome) {
  return expect.poll(async () => (await bot.read(nudge.id)).outcome).toBe(outcome);
}

/** The person reads a nudge, and the bot reads their answer. */
export async function expectBothWays(bot, person, room) {
  const text = unique("Stretch");
  const nudge = await deliver(bot, room, text);
  await person.waitForMessage(room, text);
  await person.reply(room, nudge.event_id, "+");
  await expectOutcome(bot, nudge, "accepted");
}

export async function roomWith(bot, person, options) {
  const room = await person.createRoom({ invite: [bot.id], ...options });
  await person.waitForMember(room, bot.id);
  // The two sides take turns, because Synapse may not push a key that is sent at the same instant as another.
  await person.waitForMessage(room, "Hello");
  await person.say(room, "!help");
  await person.waitForMessage(room, "!stats");
  return room;
}

/** The user's devices that have keys, each with its fingerprint, and their cross-signing master key. */
export async function keysOf(user, asker) {
  const { device_keys, master_keys } = await asker.call("POST", "/keys/query", {
    device_keys: { [user]: [] },
  });
  const devices = Object.entries(device_keys[user] ?? {}).map(([id, { keys }]) => [
    id,
    keys[`ed25519:${id}`],
  ]);
  return { devices: Object.fromEntries(devices), identity: Object.keys(master_keys[user]?.keys ?? {})[0] };
}
