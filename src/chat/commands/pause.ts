import { Refusal } from "../../base/refusal.ts";
import { type Clock, DAY } from "../../base/time/clock.ts";
import { formatMoment } from "../../base/time/local-time.ts";
import type { Release } from "../../nudges/deliveries/release.ts";
import type { Preferences } from "../../people/preferences.ts";
import { parseUntil } from "../../reminders/time/until.ts";
import type { Command } from "../command.ts";
import { readSetting } from "./setting.ts";

const LONGEST = 366 * DAY;

interface Parts {
  clock: Clock;
  preferences: Preferences;
  release: Release;
}

export function pauseCommand({ clock, preferences, release }: Parts): Command {
  return {
    name: "pause",
    summary: "hold all but urgent nudges, as for a holiday",
    usage: [
      ["!pause until 10 January", "or `for 3 days`. What waited comes afterwards as one digest"],
      ["!pause", "until you say `!resume`, for a year at most"],
      ["!pause room for 2h", "the same for this room (moderators)"],
    ],
    run(call) {
      const { owner, personal, value } = readSetting(call, { changes: true });
      const now = clock();
      const until =
        value === "" ? now + LONGEST : parseUntil(value, call.at, preferences.zone(call.sender, call.room));
      if (until === undefined || until <= now || until > now + LONGEST) {
        throw new Refusal(
          "invalid",
          "Name a time within the next year, as in !pause until 10 January or !pause for 3 days.",
        );
      }
      const earlier = preferences.pause(owner);
      preferences.setPause(owner, { from: earlier && earlier.until > now ? earlier.from : now, until });
      release.replan(owner);
      const resume = personal ? "`!resume`" : "`!resume room`";
      const end =
        value === "" ? `you say ${resume}` : formatMoment(until, preferences.zone(owner, call.room), now);
      const markdown = [
        `${personal ? "Your" : "This room's"} nudges are paused until ${end}, and then come as one digest.`,
        personal
          ? "Urgent nudges, reminders and nudges to a whole room still come."
          : "Urgent nudges and reminders still come.",
        value === "" ? "" : `${resume} ends the pause sooner.`,
      ];
      return { markdown: markdown.join(" ").trim(), personal };
    },
  };
}

export function resumeCommand({ clock, preferences, release }: Parts): Command {
  return {
    name: "resume",
    summary: "end a pause",
    usage: [
      ["!resume", "end your pause, and get what waited"],
      ["!resume room", "the same for this room (moderators)"],
    ],
    run(call) {
      const { owner, personal } = readSetting(call, { changes: true });
      const [pause, now] = [preferences.pause(owner), clock()];
      if (!pause || pause.until <= now) return { markdown: "Nothing is paused.", personal };
      preferences.setPause(owner, { ...pause, until: now });
      release.replan(owner);
      return {
        markdown: "The pause is over. What waited comes as one digest, once any quiet hours have ended.",
        personal,
      };
    },
  };
}
