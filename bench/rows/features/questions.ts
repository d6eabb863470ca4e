import { ok, strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import type { BareBot, Shown } from "../../support/bare-bot.ts";
import { type Case, callTool, runCommand, sendByHttp, untilShown } from "./case.ts";

const QUESTION = { text: "Deploy?", action_class: "deploys", choices: ["Deploy", "Wait"] };

interface Page {
  events: unknown[];
  cursor: number;
}

function ask(bot: BareBot, amount: number): Shown[] {
  bot.features.db.transaction(() => {
    for (let index = 0; index < amount; index++) bot.submit(QUESTION);
  });
  return bot.deliver();
}

/** Taps the first choice of the next question to arrive. */
async function answer(bot: BareBot): Promise<void> {
  let [shown] = bot.deliver();
  for (const deadline = performance.now() + 10_000; !shown && performance.now() < deadline; ) {
    await sleep(1);
    [shown] = bot.deliver();
  }
  ok(shown, "No question came");
  bot.react(shown.id, "1️⃣");
  bot.deliver();
}

async function readFeed(size: number, pageAfter: (cursor: number) => Promise<Page>): Promise<void> {
  let read = 0;
  for (let page = await pageAfter(0); page.events.length > 0; page = await pageAfter(page.cursor))
    read += page.events.length;
  strictEqual(read, size);
}

export const QUESTIONS: Case[] = [
  {
    name: "A question and its answer",
    size: 200,
    unit: "open",
    prepare(bot, size) {
      ask(bot, size);
      return {
        async HTTP() {
          const { id } = JSON.parse(await sendByHttp(bot, QUESTION));
          await answer(bot);
          const nudge = JSON.parse(await bot.client.send("GET", `/v1/nudges/${id}?wait=10`));
          strictEqual(nudge.answer.choice, "Deploy");
        },
        async MCP() {
          const { id } = await callTool<{ id: string }>(bot, "send_nudge", QUESTION);
          await answer(bot);
          const nudge = await callTool<{ answer: { choice: string } }>(bot, "get_nudge", { id, wait: 10 });
          strictEqual(nudge.answer.choice, "Deploy");
        },
        async CLI() {
          const args = ["ask", "--wait", "10", "--choice", "Deploy", "--choice", "Wait", QUESTION.text];
          const [printed] = await Promise.all([runCommand(bot, args), answer(bot)]);
          strictEqual(printed, "Deploy\n");
        },
        ...untilShown(bot, /open here/, { "chat's !open": () => bot.say("!open") }),
        "chat's bare words": () => {
          bot.say("Deploy");
          bot.deliver();
        },
      };
    },
  },
  {
    name: "Reading the feed",
    size: 200,
    unit: "events",
    prepare(bot, size) {
      const questions = ask(bot, size);
      bot.features.db.transaction(() => {
        for (const { id } of questions) bot.react(id, "1️⃣");
      });
      return {
        HTTP: () =>
          readFeed(size, async (after) =>
            JSON.parse(await bot.client.send("GET", `/v1/events?after=${after}`)),
          ),
        MCP: () => readFeed(size, (after) => callTool(bot, "get_events", { after })),
      };
    },
  },
];
