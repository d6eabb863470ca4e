import { type Clock, DAY } from "../../base/clock.ts";
import { parseDuration } from "../../base/duration.ts";
import { formatMoment } from "../../base/local-time.ts";
import { Refusal } from "../../base/refusal.ts";
import { escapeMarkdown } from "../../base/text.ts";
import type { Preferences } from "../../gate/preferences.ts";
import type { Nudges } from "../../nudges/nudges.ts";
import type { NudgeStore } from "../../nudges/store.ts";
import { parseMoment } from "../../nudges/when-moment.ts";
import type { Command } from "../command.ts";

interface Parts {
  clock: Clock;
  store: NudgeStore;
  nudges: Nudges;
  preferences: Preferences;
}

const LONGEST = 366 * DAY;

export function snoozeCommand({ clock, store, nudges, preferences }: Parts): Command {
  return {
    name: "snooze",
    summary: "get a nudge again later",
    usage: [
      ["!snooze 2h", "in reply to a nudge: bring it back in two hours (one hour if you name no time)"],
      ["!snooze tomorrow 9am", "or at a time"],
    ],
    run({ sender, room, replyTo, words, at }) {
      const nudge = replyTo && store.byEvent(replyTo);
      if (!nudge || nudge.room_id !== room) {
        throw new Refusal(
          "not_found",
          "Send !snooze 2h in reply to the nudge that you want back. For an item of a digest, use !remind.",
        );
      }
      const zone = preferences.zone(sender, room);
      const phrase = words.join(" ").replace(/^(for|until) /, "") || "1h";
      const delay = parseDuration(phrase);
      const until = delay ? at + delay : parseMoment(phrase, at, zone);
      if (until === undefined || until <= at || until > at + LONGEST) {
        throw new Refusal(
          "invalid",
          "Name a time within the next year, such as !snooze 2h or !snooze tomorrow 9am.",
        );
      }
      nudges.snooze(nudge, sender, until);
      return {
        markdown: `I will bring it back on ${formatMoment(until, zone, clock())} (${escapeMarkdown(zone)}).`,
        // Their own zone tells where they are.
        personal: preferences.ownZone(sender) !== undefined,
      };
    },
  };
}
