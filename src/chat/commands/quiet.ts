import { Refusal } from "../../base/refusal.ts";
import { escapeMarkdown } from "../../base/text.ts";
import { type DailySpan, formatSpan } from "../../base/time/daily-span.ts";
import { parseTimeOfDay } from "../../base/time/local-time.ts";
import type { Release } from "../../nudges/deliveries/release.ts";
import type { Preferences } from "../../people/preferences.ts";
import { readSpan } from "../../reminders/time/span.ts";
import type { Command } from "../command.ts";
import { readSetting } from "./setting.ts";

/** On a 12-hour clock, with no am or pm. */
const TWELVE_HOUR = /^([1-9]|1[0-2])([:.]\d\d)?$/;

interface Parts {
  preferences: Preferences;
  release: Release;
}

export function quietCommand({ preferences, release }: Parts): Command {
  return {
    name: "quiet",
    summary: "set the hours in which nudges wait",
    usage: [
      ["!quiet 22:00-07:00", "hold your nudges overnight"],
      ["!quiet", "show your quiet hours"],
      ["!quiet off", "remove them"],
      ["!quiet room 22:00-07:00", "the same for this room (moderators)"],
    ],
    run(call) {
      const { owner, personal, value, off } = readSetting(call);
      if (value !== "") {
        preferences.setQuietHours(owner, off ? undefined : parseHours(value));
        release.replan(owner);
      }
      const hours = preferences.quietHours(owner);
      const [subject, command] = personal ? ["You have", "!quiet"] : ["This room has", "!quiet room"];
      const zone = escapeMarkdown(preferences.zone(owner, call.room));
      const markdown = hours
        ? `${subject} quiet hours ${formatSpan(hours)} (${zone}). Nudges wait until they end, ` +
          `except urgent ones and reminders. \`${command} off\` removes them.`
        : `${subject} no quiet hours. Set some with \`${command} 22:00-07:00\`.`;
      return { markdown, personal };
    },
  };
}

function parseHours(text: string): DailySpan {
  const times = text
    .replace(/^(from|between) /, "")
    .replace("midnight", "0:00")
    .replace("noon", "12:00");
  const [first = "", second = "", ...more] = times
    .split(/-|\b(?:to|until|till|and)\b/)
    .map((time) => time.trim());
  const span = readSpan(first, second);
  if (!span || more.length > 0) {
    throw new Refusal("invalid", "Give two times, as in !quiet 22:00-07:00 or !quiet 10pm-7am, or say off.");
  }
  if (span.from === span.until) {
    throw new Refusal(
      "invalid",
      "Quiet hours must end at another time than they begin, or nothing would arrive.",
    );
  }
  const isOnFullClock = /[:.]/.test(first) && second.startsWith("0");
  const [from = 0, until = 0] = [first, second].map(parseTimeOfDay);
  if (from > until && TWELVE_HOUR.test(first) && !isOnFullClock) {
    throw new Refusal("invalid", "That could be the day or the night. Write it as 22:00-07:00 or 9am-5pm.");
  }
  return span;
}
