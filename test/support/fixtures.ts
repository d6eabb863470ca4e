import { onTestFinished } from "vitest";
import { Bot, type BotOptions } from "./bot.ts";
import { type Homeserver, sharedHomeserver } from "./homeserver.ts";
import { Person } from "./person.ts";
import { FaultProxy } from "./proxy.ts";
import { roomWith } from "./steps.ts";

/** Where it is past six in the morning now: hours away from the digest, and from the gate's next part of the day. */
export function morningZone(): string {
  const hoursBehind = ((new Date().getUTCHours() + 6) % 24) - 12;
  return `Etc/GMT${hoursBehind < 0 ? "" : "+"}${hoursBehind}`;
}

/** Closes it when the test ends. */
export function forThisTest<Part extends { close(): Promise<void> }>(part: Part): Part {
  onTestFinished(() => part.close());
  return part;
}

export async function createBot(server: Homeserver, options: BotOptions) {
  return forThisTest(await Bot.create(server, options));
}

export async function startBot(server: Homeserver, options: BotOptions) {
  const bot = await createBot(server, options);
  await bot.start();
  return bot;
}

export async function startProxy(server: Homeserver) {
  return forThisTest(await FaultProxy.start(server));
}

/** Ana, her bot and their DM on the shared homeserver, for a whole file. Close the bot at its end. */
export async function startConversation() {
  const ana = await Person.register(sharedHomeserver(), "ana");
  const bot = await Bot.start(sharedHomeserver(), { admins: [ana.id] });
  return { ana, bot, room: await roomWith(bot, ana, { is_direct: true }) };
}
