import { VERDICT_EMOJI, VERDICTS } from "../../base/outcome.ts";
import { codeSpan, count, escapeMarkdown, lines, paragraphs } from "../../base/text.ts";
import { spellScope } from "../../gate/rule.ts";
import type { SparedCounts } from "../../nudges/history/spared.ts";
import type { AlertCounts } from "../../nudges/history/tallies.ts";
import { type ClassStats, everSettled, WINDOW } from "../../stats/stats.ts";

/** Without any rating, a class is worth a tip from this many nudges that nobody wanted. */
const NOISY = 10;

export type ClassRow = ClassStats & SparedCounts & { alerts: AlertCounts; isMuted: boolean };

export interface Overview {
  title: string;
  rows: ClassRow[];
  /** How many classes there are, in `rows` or not. */
  classes: number;
  week: SparedCounts;
  /** The reader can mute these. */
  advises: boolean;
}

/** The classes that interrupt most and are liked least come first. */
export function overviewOf({ title, rows, classes, week, advises }: Overview): string {
  const sorted = rows.toSorted((a, b) => annoyance(b) - annoyance(a) || b.total_all_time - a.total_all_time);
  const more = classes - rows.length;
  const worst = advises ? sorted.find(isWorthQuieting) : undefined;
  return paragraphs(
    `**${title}**`,
    savedIn(week),
    lines(
      ...sorted.map(
        (row) =>
          `- **${escapeMarkdown(row.action_class)}**: ${[...sizeOf(row), ...tallyOf(row)].join(" · ")}`,
      ),
      more > 0 && `- …and ${count(more, "rarer class", "rarer classes")}`,
    ),
    rows.some((row) => everSettled(row) > WINDOW) &&
      `Ratings are those of each class's last ${WINDOW} nudges.`,
    worst !== undefined && adviceOn(worst),
  );
}

export function detailOf(row: ClassRow, advises: boolean): string {
  return paragraphs(
    `**${escapeMarkdown(row.action_class)}**: ${count(row.total_all_time, "nudge")}${row.isMuted ? ", muted now" : ""}`,
    lines(
      ...(row.alerts.fired > 0 ? sizeOf(row).map((each) => `- ${each}`) : []),
      ...VERDICTS.map((verdict) => `- ${VERDICT_EMOJI[verdict]} ${verdict}: ${row[verdict]}`),
      `- ignored: ${row.ignored}`,
      row.pending > 0 && row.alerts.fired === 0 && `- not rated yet: ${row.pending}`,
      row.digested > 0 && `- digested: ${row.digested}`,
      row.muted > 0 && `- muted: ${row.muted}`,
    ),
    everSettled(row) > WINDOW && `Ratings are those of its last ${WINDOW} nudges.`,
    advises && !row.isMuted && adviceOn(row),
  );
}

/** About how many of its interruptions were unwanted. A 👎 or 🤷 weighs more than silence. */
function annoyance({
  total_all_time,
  not_sent,
  accepted,
  dismissed,
  irrelevant,
  total_settled,
}: ClassRow): number {
  const objections = dismissed + irrelevant;
  const unwanted = (objections + (total_settled - accepted - objections + 1) / 2) / (total_settled + 1);
  return (total_all_time - not_sent) * unwanted;
}

function isWorthQuieting(row: ClassRow): boolean {
  if (row.isMuted || row.action_class === "reminder") return false;
  return (
    row.dismissed + row.irrelevant > row.accepted ||
    (row.accepted === 0 && row.total_all_time - row.not_sent >= NOISY)
  );
}

/** Nobody is expected to rate an alert, so what became of it says more. */
function sizeOf({ total_all_time, alerts: { fired, resolved, acknowledged } }: ClassRow): string[] {
  if (fired === 0) return [count(total_all_time, "nudge")];
  return [`fired ${count(fired, "time")}`, `${resolved} resolved by itself`, `${acknowledged} acknowledged`];
}

function tallyOf(row: ClassRow): string[] {
  const parts = [
    ...VERDICTS.map((verdict) => [row[verdict], VERDICT_EMOJI[verdict]] as const),
    [row.ignored, "ignored"] as const,
    [row.digested, "digested"] as const,
    [row.muted, "muted"] as const,
  ];
  return parts.flatMap(([amount, label]) => (amount > 0 ? `${amount.toLocaleString("en")} ${label}` : []));
}

function savedIn({ digested, muted }: SparedCounts): string | false {
  const how = digested > 0 && muted > 0 ? `: ${digested} digested and ${muted} muted` : "";
  return digested + muted > 0 && `This week I saved ${count(digested + muted, "interruption")}${how}.`;
}

function adviceOn({ action_class }: ClassRow): string {
  return `To stop ${escapeMarkdown(action_class)}, say ${codeSpan(`!mute ${spellScope({ actionClass: action_class })}`)}.`;
}
