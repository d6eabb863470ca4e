import { count, escapeMarkdown, lines, paragraphs } from "../../base/text.ts";
import { cutToFit, MAX_TEXT_BYTES } from "../nudge.ts";
import type { AlertDetails, Firing } from "./alert.ts";

const MAX_LISTED = 20;
const MAX_NAMED = 3;
/** Leaves room for the title and the last line. */
const MAX_BODY_BYTES = MAX_TEXT_BYTES - 2048;

const INFORMATIONAL = /^(info|informational|information|notice|none|debug)$/;
/** The gravest first. */
const SIGNS = ["🔥", "⚠️", "ℹ️", "✅"] as const;

export interface ShownAlert extends Pick<Firing, "name" | "details" | "times"> {
  resolved: boolean;
  urgent: boolean;
}

interface Context {
  remark?: string;
  /** An earlier message has announced these alerts. */
  repeated: boolean;
  since?: string;
}

type Parts = Omit<AlertDetails, "severity">;

/** One message for a group. Its state comes first, as a notification and a digest show only the start. */
export function alertsMessage(given: ShownAlert[], { remark = "", ...context }: Context): string {
  const alerts = given.toSorted((a, b) => SIGNS.indexOf(signOf(a)) - SIGNS.indexOf(signOf(b)));
  const shared = sharedBy(alerts);
  const words = lines(...shared.words);
  const footer = lines(shared.facts.join(", "), shared.links.join(" · "));
  const items = alerts.length > 1 && list(alerts, shared, MAX_BODY_BYTES - Buffer.byteLength(words + footer));
  return cutToFit(paragraphs(titleOf(alerts, context), words, items, footer, remark));
}

function signOf({ resolved, urgent, details }: ShownAlert): (typeof SIGNS)[number] {
  if (resolved) return "✅";
  if (urgent) return "🔥";
  return INFORMATIONAL.test(details.severity) ? "ℹ️" : "⚠️";
}

/** Nobody needs to silence what has ended. */
function partsOf({ resolved, details }: ShownAlert): Parts {
  return { ...details, links: details.links.filter((link) => !resolved || !link.startsWith("[Silence]")) };
}

function sharedBy(alerts: ShownAlert[]): Parts {
  const all = alerts.map(partsOf);
  const common = (kind: keyof Parts): string[] =>
    all[0]?.[kind].filter((part) => all.every((parts) => parts[kind].includes(part))) ?? [];
  return { words: common("words"), facts: common("facts"), links: common("links") };
}

function flapping({ times }: ShownAlert): string {
  return times > 1 ? `fired ${times} times` : "";
}

function titleOf(alerts: ShownAlert[], { repeated, since }: Context): string {
  const [gravest, second] = alerts;
  if (!gravest) return "";
  const firing = alerts.filter(({ resolved }) => !resolved).length;
  const resolved = alerts.length - firing;
  const state = firing === 0 ? "Resolved" : repeated ? "Still firing" : "Firing";
  const tally =
    firing > 0 && resolved > 0 ? `${firing} firing, ${resolved} resolved` : count(alerts.length, "alert");
  const notes = [second ? tally : flapping(gravest), since && `since ${since}`].filter(Boolean).join(", ");
  return `${signOf(gravest)} **${state}: ${namesOf(alerts)}**${notes && ` (${notes})`}`;
}

function namesOf(alerts: ShownAlert[]): string {
  const names = [...new Set(alerts.map(({ name }) => name))];
  const shown = names.slice(0, MAX_NAMED).map(escapeMarkdown);
  return shown.join(", ") + (names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "");
}

function itemOf(alert: ShownAlert, shared: Parts, named: boolean): string {
  const parts = partsOf(alert);
  const own = (kind: keyof Parts): string[] => parts[kind].filter((part) => !shared[kind].includes(part));
  const words = own("words").join(" — ");
  const facts = [...own("facts"), flapping(alert)].filter(Boolean).join(", ");
  const text = words && facts ? `${words} (${facts})` : words || facts;
  const line = [(named || !text) && escapeMarkdown(alert.name), text].filter(Boolean).join(": ");
  return `- ${signOf(alert)} ${[line, ...own("links")].join(" · ")}`;
}

function list(alerts: ShownAlert[], shared: Parts, maxBytes: number): string {
  const named = alerts.some(({ name }) => name !== alerts[0]?.name);
  const items: string[] = [];
  let bytes = 0;
  for (const alert of alerts.slice(0, MAX_LISTED)) {
    const item = itemOf(alert, shared, named);
    bytes += Buffer.byteLength(item);
    if (bytes > maxBytes && items.length > 0) break;
    items.push(item);
  }
  if (items.length < alerts.length) items.push(`- … and ${alerts.length - items.length} more`);
  return items.join("\n");
}
