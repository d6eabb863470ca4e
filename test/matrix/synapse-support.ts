import { onTestFinished } from "vitest";
import { Bot, type BotOptions } from "../support/bot.ts";
import type { Homeserver } from "../support/homeserver.ts";
import type { Person, RoomOptions } from "../support/person.ts";
import { FaultProxy } from "../support/proxy.ts";

/** A running bot that ends with the test, and shows its log if the test failed. */
export async function startBot(server: Homeserver, options: BotOptions) {
  const bot = await createBot(server, options);
  await bot.start();
  return bot;
}

export async function createBot(server: Homeserver, options: BotOptions) {
  const bot = await Bot.create(server, options);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") console.error(bot.log);
    await bot.close();
  });
  return bot;
}

export async function startProxy(server: Homeserver) {
  const proxy = await FaultProxy.start(server);
  onTestFinished(() => proxy.close());
  return proxy;
}

export async function roomWith(bot: Bot, host: Person, options: RoomOptions = {}) {
  const room = await host.createRoom({ ...options, invite: [bot.id, ...(options.invite ?? [])] });
  await host.waitForMember(room, bot.id);
  return room;
}

/** The texts of the nudges in a room, oldest first. Answers and greetings are notices. */
export async function nudgesIn(room: string, reader: Person) {
  const messages = await reader.messages(room);
  return messages.filter(({ content }) => content.msgtype === "m.text").map(({ content }) => content.body);
}

export const URGENT = { urgency: 1 };

export function numbered(label: string, amount: number) {
  return Array.from({ length: amount }, (_, index) => `${label} ${index + 1}`);
}
