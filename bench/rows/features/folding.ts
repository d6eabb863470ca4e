import { ok, strictEqual } from "node:assert";
import { MINUTE } from "../../../src/base/time/clock.ts";
import type { BareBot } from "../../support/bare-bot.ts";
import { TEXT } from "../../support/history.ts";
import { type Case, times, toolCall, untilShown } from "./case.ts";

const CONNECTIONS = 32;

const nudges = (amount: number, text = TEXT): object[] =>
  times(amount, (index) => ({ text: `${text} (${index})`, action_class: "weather" }));

function flood({ client }: BareBot, path: string, bodies: string[]): Promise<number> {
  return client.rate("POST", () => path, bodies, CONNECTIONS);
}

export const FOLDING: Case[] = [
  {
    name: "Folding a flood",
    size: 50,
    unit: "nudges",
    prepare(bot, size) {
      const bodies = nudges(size).map((nudge) => JSON.stringify(nudge));
      const calls = nudges(size).map((nudge) => toolCall("send_nudge", nudge));
      return untilShown(bot, new RegExp(`\\(${size - 1}\\)`), {
        HTTP: () => flood(bot, "/v1/nudges", bodies),
        MCP: () => flood(bot, "/mcp", calls),
      });
    },
  },
  {
    name: "Rating a fold's lines",
    size: 20,
    unit: "lines",
    async prepare(bot, size) {
      for (const nudge of nudges(size + 10, "Rain")) bot.submit(nudge);
      const fold = bot.deliver(MINUTE).find(({ body }) => body.includes(`(${size + 9})`));
      ok(fold);
      const accepted = bot.features.db
        .sql("SELECT count(*) FROM deliveries WHERE outcome = 'accepted'")
        .pluck();
      let isLiked = false;
      return {
        chat() {
          isLiked = !isLiked;
          bot.say(times(size, (index) => `${index + 1} ${isLiked ? "+" : "-"}`).join(", "), fold.id);
          bot.deliver();
          strictEqual(accepted.get(), isLiked ? size : 0);
        },
      };
    },
  },
];
