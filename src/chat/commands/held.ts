import { isUserId, type Recipient } from "../../base/ids.ts";
import { getOrInsert } from "../../base/map.ts";
import { previewOf } from "../../base/markdown/render.ts";
import { Refusal } from "../../base/refusal.ts";
import { count, escapeMarkdown, lines, paragraphs } from "../../base/text.ts";
import type { Clock } from "../../base/time/clock.ts";
import { formatMoment } from "../../base/time/local-time.ts";
import type { Deliveries } from "../../nudges/deliveries/deliveries.ts";
import type { Delivery } from "../../nudges/deliveries/delivery.ts";
import type { Release } from "../../nudges/deliveries/release.ts";
import type { Snoozes } from "../../nudges/deliveries/snoozes.ts";
import type { Lookup } from "../../nudges/lookup.ts";
import type { Command } from "../command.ts";

const LISTED = 20;
const PREVIEW_LENGTH = 80;

interface Parts {
  clock: Clock;
  deliveries: Deliveries;
  snoozes: Snoozes;
  release: Release;
  lookup: Lookup;
}

interface Held {
  delivery: Delivery;
  dueAt: number;
  snoozed?: boolean;
}

export function heldCommand(parts: Parts): Command {
  return {
    name: "held",
    summary: "nudges that are waiting",
    usage: [
      ["!held", "yours, with when they come and why"],
      ["!held room", "those for this room as a whole"],
    ],
    run({ sender, room, role, direct, words }) {
      if (words.some((word) => word !== "room" && word !== "send")) {
        throw new Refusal("invalid", "Try !held, !held room or !digest.");
      }
      const personal = direct || !words.includes("room");
      const recipient = personal ? sender : room;
      if (words.includes("send")) {
        if (!personal && role === "member")
          throw new Refusal("forbidden", "Only this room's moderators can do that.");
        const released = parts.release.hurryDigest(recipient);
        return {
          markdown: released > 0 ? "The digest is on its way." : "Nothing is waiting for the digest.",
          personal,
        };
      }
      const held = heldFor(parts, recipient);
      if (held.length === 0) return { markdown: "Nothing is being held.", personal };
      return { markdown: listOf(parts, held), personal };
    },
  };
}

/** Soonest first. What a sender has merely scheduled is not the recipient's to see yet. */
function heldFor({ deliveries, snoozes }: Parts, recipient: Recipient): Held[] {
  const gated = deliveries
    .undeliveredTo(recipient)
    .filter(({ state }) => state === "deferred" || state === "held")
    .map((delivery) => ({ delivery, dueAt: deliveries.dueAt(delivery) ?? 0 }));
  const snoozed = (isUserId(recipient) ? snoozes.pendingFor(recipient) : []).flatMap(
    ({ delivery: id, until }) => {
      const delivery = deliveries.byId(id);
      return delivery ? { delivery, dueAt: until, snoozed: true } : [];
    },
  );
  return [...gated, ...snoozed].sort((a, b) => a.dueAt - b.dueAt);
}

/** Those that come together stand together, and each reason is given once. */
function listOf(parts: Parts, held: Held[]): string {
  const groups = new Map<string, { items: string[]; notes: string[] }>();
  const explained = new Set<string>();
  for (const each of held.slice(0, LISTED)) {
    const { when, cause, why, item } = describe(parts, each);
    const group = getOrInsert(groups, when || cause, () => ({ items: [], notes: [when] }));
    group.items.push(item);
    if (!explained.has(cause)) group.notes.push(why);
    explained.add(cause);
  }
  return paragraphs(
    `**${count(held.length, "nudge")} held**`,
    ...[...groups.values()].flatMap(({ items, notes }) => [lines(...items), `↑ ${lines(...notes)}`]),
    held.length > LISTED && `…and ${held.length - LISTED} more.`,
    held.some(({ delivery }) => delivery.state === "held") && "`!digest` sends the digest now.",
  );
}

interface Description {
  /** Empty if `why` says when it comes. */
  when: string;
  /** The same for all nudges that one `why` explains. */
  cause: string;
  why: string;
  item: string;
}

function describe({ deliveries, lookup, clock }: Parts, { delivery, dueAt, snoozed }: Held): Description {
  const entry = deliveries.withNudge(delivery);
  const { action_class, text, expires_at } = entry.nudge;
  const at = Math.min(dueAt, (!snoozed && expires_at) || Number.POSITIVE_INFINITY);
  const fate = at === expires_at ? "Expires" : delivery.state === "held" ? "In the digest of" : "Comes";
  // The reason for a deferral names its end.
  const isTold = delivery.state === "deferred" && fate === "Comes";
  const why = snoozed ? "You snoozed it." : escapeMarkdown(lookup.explain(entry));
  // The odds differ from nudge to nudge, but the cause is the class's ratings.
  const isRated = !snoozed && !isTold && delivery.reason.code.endsWith("ratings");
  return {
    when: isTold ? "" : `${fate} ${formatMoment(at, lookup.zoneOf(delivery), clock())}.`,
    cause: isRated ? `ratings ${action_class}` : why,
    why,
    item: `- **${escapeMarkdown(action_class)}**: ${escapeMarkdown(previewOf(text ?? "", PREVIEW_LENGTH))}`,
  };
}
