import { findCityZone, findTimeZone } from "../../../base/time/local-time.ts";
import type { Parts } from "../parts.ts";
import { LETTER, type Term, term } from "./term.ts";

/** People write EST all year, so each name stands for a place and follows its daylight saving. */
const NAMES: Record<string, string> = {
  "America/New_York": "et est edt eastern",
  "America/Chicago": "ct cst cdt central",
  "America/Denver": "mt mst mdt mountain",
  "America/Los_Angeles": "pt pst pdt pacific",
  "America/Anchorage": "akst akdt",
  "America/Sao_Paulo": "brt",
  "Pacific/Honolulu": "hst",
  "Pacific/Auckland": "nzst nzdt",
  "Europe/London": "bst uk british",
  "Europe/Lisbon": "wet west",
  "Europe/Berlin": "cet cest german",
  "Europe/Athens": "eet eest",
  "Europe/Moscow": "msk",
  "Europe/Dublin": "ist irish",
  "Asia/Kolkata": "ist india indian",
  "Asia/Shanghai": "china beijing",
  "Asia/Hong_Kong": "hkt",
  "Asia/Singapore": "sgt",
  "Asia/Seoul": "kst",
  "Asia/Tokyo": "jst japan",
  "Africa/Lagos": "wat",
  "Africa/Maputo": "cat",
  "Africa/Nairobi": "eat",
  "Africa/Johannesburg": "sast",
  "Australia/Sydney": "aest aedt",
  "Australia/Perth": "awst",
};
const ALSO_WORDS = "ct|mt|pt|et|eat|cat|wat|wet|west|sgt";

function zonesNamed(name = ""): Parts[] {
  return Object.entries(NAMES).flatMap(([zone, names]) => (names.split(" ").includes(name) ? { zone } : []));
}

function known(zone: string | undefined): Parts | undefined {
  return zone ? { zone } : undefined;
}

export const ZONE_TERMS: Term[] = [
  term(
    "follower",
    String.raw`(?:utc|gmt)(?: ?(?<sign>[+-])(?<hours>\d\d?)(?::?(?<minutes>\d\d))?)?`,
    ({ sign, hours = "", minutes = "00" }, written) =>
      known(sign ? findTimeZone(`${sign}${hours.padStart(2, "0")}:${minutes}`) : "UTC") ?? {
        unclear: written,
      },
  ),
  term("follower", "(?:in )?(?<name>[a-z]+(?:/[a-z_-]+){1,2})(?: time)?", ({ name = "" }) =>
    known(findTimeZone(name)),
  ),
  term("follower", String.raw`(?!(?:${ALSO_WORDS})\b)(?<name>[a-z]{1,3}t|msk)`, ({ name }) =>
    zonesNamed(name),
  ),
  // Before one last word, as in "CT scan", the capitals are part of a name.
  term("number", String.raw`(?<name>${ALSO_WORDS})(?! (?!to|\w+day\b)\w+$)`, ({ name }, written) =>
    written === written.toUpperCase() || name?.length === 2 ? zonesNamed(name) : undefined,
  ),
  term("follower", `(?:in )?(?<name>${LETTER}+(?: ${LETTER}+)??)(?: standard)? time`, ({ name = "" }) => {
    const named = zonesNamed(name);
    return named.length > 0 && !ALSO_WORDS.split("|").includes(name) ? named : known(findCityZone(name));
  }),
  term("follower", "(?:my|local) time", () => ({})),
];
