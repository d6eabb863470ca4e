import { MINUTE } from "../../../src/base/time/clock.ts";
import type { BareBot } from "../../support/bare-bot.ts";
import { type Case, callTool, runCommand, sendByHttp, times, untilShown, type Ways } from "./case.ts";

const action_class = "news";

const words = (amount: number, from = 0): string => times(amount, (index) => `word${from + index}`).join(" ");

/** Four in five are liked, and each has words of its own. */
function rate(bot: BareBot, amount: number): void {
  bot.features.db.transaction(() => {
    for (let index = 0; index < amount; index++) {
      bot.submit({ action_class, text: words(20, 10 * index) });
      for (const { id } of bot.deliver(MINUTE)) bot.react(id, index % 5 === 4 ? "👎" : "👍");
    }
  });
  bot.deliver();
}

function waysToSend(bot: BareBot, text: string): Ways {
  return untilShown(bot, /word0/, {
    HTTP: () => sendByHttp(bot, { action_class, text }),
    MCP: () => callTool(bot, "send_nudge", { action_class, text }),
    CLI: () => runCommand(bot, ["send", "--class", action_class, text]),
  });
}

export const WORDS: Case[] = [
  {
    name: "Judging a long text",
    size: 150,
    unit: "words",
    prepare(bot, size) {
      rate(bot, 50);
      bot.say(`!mute ${action_class} mentioning sport`);
      return waysToSend(bot, words(size));
    },
  },
  {
    name: "Judging by learned words",
    size: 100,
    unit: "ratings",
    prepare(bot, size) {
      rate(bot, size);
      const why = untilShown(bot, /news/, { chat: () => bot.say(`!why ${action_class}`) });
      return { ...waysToSend(bot, words(20)), ...why };
    },
  },
  {
    name: "Judging by rules with a word",
    size: 40,
    unit: "rules",
    prepare(bot, size) {
      for (let index = 0; index < size; index++) bot.say(`!mute ${action_class} mentioning topic${index}`);
      bot.deliver();
      const list = untilShown(bot, /topic/, { chat: () => bot.say("!directives") });
      return { ...waysToSend(bot, words(20)), ...list };
    },
  },
];
