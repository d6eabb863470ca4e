import { closest, distance } from "fastest-levenshtein";
import { Refusal } from "../../base/refusal.ts";
import { escapeMarkdown, shorten } from "../../base/text.ts";
import type { Clock } from "../../base/time/clock.ts";
import { findCityZone, findTimeZone, formatMoment } from "../../base/time/local-time.ts";
import type { Release } from "../../nudges/deliveries/release.ts";
import type { Preferences } from "../../people/preferences.ts";
import type { Reminders } from "../../reminders/reminders.ts";
import type { Command } from "../command.ts";
import { readSetting } from "./setting.ts";

interface Parts {
  preferences: Preferences;
  reminders: Reminders;
  release: Release;
  clock: Clock;
}

/** A name that is further off is another place, and no help. */
const MAX_TYPOS = 2;

export function timezoneCommand({ preferences, reminders, release, clock }: Parts): Command {
  return {
    name: "timezone",
    summary: "set the time zone of your quiet hours, digest and reminders",
    usage: [
      ["!timezone Europe/Berlin", "set yours; the city alone will do"],
      ["!timezone", "show it"],
      ["!timezone off", "go back to the default"],
      ["!timezone room Europe/Berlin", "the same for this room (moderators)"],
    ],
    run(call) {
      const { owner, personal, value, off } = readSetting(call);
      if (value !== "") {
        preferences.setZone(owner, off ? undefined : parseZone(value));
        reminders.followZone(owner);
        release.replan(owner);
      }
      const [zone, now] = [preferences.zone(owner, call.room), clock()];
      const [whose, command] = personal ? ["Your", "!timezone"] : ["This room's", "!timezone room"];
      const hint = preferences.ownZone(owner)
        ? ""
        : ` That is the default; \`${command} <city>\` changes it.`;
      const markdown = `${whose} time zone is ${escapeMarkdown(zone)}, where it is ${formatMoment(now, zone, now)}.`;
      return { markdown: markdown + hint, personal };
    },
  };
}

function parseZone(text: string): string {
  const name = shorten(text, 64).normalize("NFD").replace(/\p{M}/gu, "").replaceAll(" ", "_");
  if (name === "utc" || name === "gmt") return "UTC";
  // "EST" and "+01:00" are valid zones, but would be an hour off all summer.
  if (/^([a-z]{2,3}t|(utc|gmt)?_?[+-].*)$/.test(name)) {
    throw new Refusal(
      "invalid",
      "Name a city, as in !timezone America/New_York, so that I follow daylight saving.",
    );
  }
  const found = findCityZone(name) ?? findTimeZone(name);
  if (found) return found;
  const zones = Intl.supportedValuesOf("timeZone");
  const city = (zone: string): string => zone.slice(zone.lastIndexOf("/") + 1).toLowerCase();
  const nearest = closest(city(name), zones.map(city));
  const meant = distance(city(name), nearest) <= MAX_TYPOS && zones.find((zone) => city(zone) === nearest);
  const advice = meant
    ? `Did you mean ${meant}?`
    : "Name the largest city in yours, such as Kolkata or Los Angeles.";
  throw new Refusal("invalid", `I know no such time zone. ${advice}`);
}
