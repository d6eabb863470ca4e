import { setImmediate as nextTurn } from "node:timers/promises";
import type { Recipient } from "../../base/ids.ts";
import type { Rating } from "../../base/outcome.ts";
import { Refusal } from "../../base/refusal.ts";
import { escapeMarkdown } from "../../base/text.ts";
import { type Clock, DAY } from "../../base/time/clock.ts";
import type { Spared } from "../../nudges/history/spared.ts";
import type { Filter } from "../../nudges/history/tallies.ts";
import type { Preferences } from "../../people/preferences.ts";
import type { Mutes } from "../../rules/mutes.ts";
import { drawChart } from "../../stats/chart/draw.ts";
import type { Busiest, Stats } from "../../stats/stats.ts";
import type { Answer, Command, Invocation } from "../command.ts";
import { classNamed } from "../parse.ts";
import { detailOf, overviewOf } from "./stats-view.ts";

const CLASSES_LISTED = 20;
/** More rows than this are too small to read on a phone. */
const CLASSES_CHARTED = 6;
const RATINGS_CHARTED = 1000;

interface View {
  title: string;
  filter: Filter;
  /** Whose mutes and digest it speaks of. Without one, everybody's. */
  owner?: Recipient;
  personal: boolean;
}

interface Parts {
  clock: Clock;
  stats: Stats;
  spared: Spared;
  mutes: Mutes;
  preferences: Preferences;
}

export function statsCommand(parts: Parts): Command {
  const { stats, preferences } = parts;
  return {
    name: "stats",
    summary: "how nudges are received",
    usage: [
      ["!stats", "each class in this room; in our direct chat, all of yours"],
      ["!stats weather", "one class"],
      ["!stats chart", "a picture, over time and by hour"],
      ["!stats me", "your own, sent to our direct chat"],
      ["!stats all", "everybody's (admins)"],
    ],
    run(call) {
      const words = [...call.words];
      const take = (keyword: string): boolean =>
        words.includes(keyword) && words.splice(words.indexOf(keyword), 1).length > 0;
      const chart = take("chart");
      const view = viewOf(call, take("all"), take("me"));
      const actionClass = classNamed(words.join(" ")) || undefined;
      const filter = { ...view.filter, actionClass };
      const busiest = stats.busiest(filter, CLASSES_LISTED);
      if (busiest.classes === 0) return { markdown: nothingYet(actionClass), personal: view.personal };
      if (chart) {
        const zone = preferences.zone(view.personal ? call.sender : call.room);
        return chartOf(stats, { ...view, filter }, zone);
      }
      return {
        markdown: reportOf(parts, { ...view, filter }, busiest),
        personal: view.personal,
      };
    },
  };
}

function viewOf({ sender, room, direct, role }: Invocation, all: boolean, own: boolean): View {
  if (all && role !== "admin")
    throw new Refusal("forbidden", "Only the bot's admins can see everybody's figures.");
  if (all) return { title: "Everybody's nudges", filter: {}, personal: true };
  if (own || direct)
    return { title: "Your nudges", filter: { recipient: sender }, owner: sender, personal: true };
  return {
    title: "Nudges in this room",
    filter: { room, addressedToRoom: true },
    owner: room,
    personal: false,
  };
}

function nothingYet(actionClass: string | undefined): string {
  return actionClass
    ? `I have no **${escapeMarkdown(actionClass)}** nudges here. \`!stats\` lists the classes.`
    : "No nudges here yet. When one arrives, tap 👍, 👎 or 🤷 and it is counted here. To try it: `!remind in 1 minute say hello`.";
}

function reportOf(
  { stats, spared, mutes, clock }: Parts,
  { title, filter, owner }: View,
  busiest: Busiest,
): string {
  const muted = new Set(
    (owner ? mutes.of(owner) : []).flatMap(({ rule }) => (rule.mentioning ? [] : rule.actionClass)),
  );
  const rows = busiest.rows.map((row) => ({
    ...row,
    ...spared.count({ recipient: owner, actionClass: row.action_class }),
    alerts: stats.ofAlerts(filter, row.action_class),
    isMuted: muted.has(row.action_class),
  }));
  const advises = owner !== undefined;
  if (filter.actionClass && rows[0]) return detailOf(rows[0], advises);
  const week = spared.count({ recipient: owner }, clock() - 7 * DAY);
  return overviewOf({ title, rows, classes: busiest.classes, week, advises });
}

async function chartOf(stats: Stats, view: View, zone: string): Promise<Answer> {
  const { rows: shown, classes } = stats.busiest(view.filter, CLASSES_CHARTED, "settled");
  const ratings: Rating[] = [];
  for (const { action_class: actionClass } of shown) {
    // Reading all classes at once would keep everyone else waiting.
    await nextTurn();
    ratings.push(...stats.ratings({ ...view.filter, actionClass }, RATINGS_CHARTED));
  }
  const markdown = `${view.title}: the share of 👍 over time and by hour`;
  return {
    markdown,
    personal: view.personal,
    image: await drawChart(ratings, zone, classes - shown.length),
  };
}
