import type { Clock } from "../../base/clock.ts";
import { formatMoment } from "../../base/local-time.ts";
import { Refusal } from "../../base/refusal.ts";
import { count, escapeMarkdown, shorten } from "../../base/text.ts";
import type { Preferences } from "../../gate/preferences.ts";
import type { Waiting } from "../../nudges/nudge.ts";
import type { NudgeStore } from "../../nudges/store.ts";
import type { Command } from "../command.ts";

const LISTED = 20;

export function heldCommand(parts: { clock: Clock; store: NudgeStore; preferences: Preferences }): Command {
  const { clock, store, preferences } = parts;
  return {
    name: "held",
    summary: "nudges that are waiting",
    usage: [
      ["!held", "yours, with when they come and why"],
      ["!held send", "get your digest now"],
      ["!held room", "those for this room as a whole"],
      ["!held room send", "get the room's digest now (moderators)"],
    ],
    run({ sender, room, role, direct, words }) {
      if (words.some((word) => word !== "room" && word !== "send")) {
        throw new Refusal("invalid", "Try !held, !held send or !held room.");
      }
      const personal = direct || !words.includes("room");
      const recipient = personal ? sender : room;
      const now = clock();
      if (words.includes("send")) {
        if (!personal && role === "member")
          throw new Refusal("forbidden", "Only this room's moderators can do that.");
        const released = store.hurryDigest(recipient, now);
        return {
          markdown: released > 0 ? "The digest is on its way." : "Nothing is waiting for the digest.",
          personal,
        };
      }
      const { first, total } = store.heldFor(recipient, LISTED);
      if (total === 0) return { markdown: "Nothing is being held.", personal };
      const lines = first.map((nudge) =>
        lineOf(nudge, preferences.zone(recipient, nudge.room_id ?? undefined), now),
      );
      if (total > first.length) lines.push(`- …and ${total - first.length} more`);
      return { markdown: [`**${count(total, "nudge")} held**`, "", ...lines].join("\n"), personal };
    },
  };
}

function lineOf(
  { action_class, text, state, reason, due_at, expires_at }: Waiting,
  zone: string,
  now: number,
): string {
  const at = Math.min(due_at ?? now, expires_at ?? Number.POSITIVE_INFINITY);
  const fate = at === expires_at ? "Expires" : state === "held" ? "In the digest of" : "Comes";
  const moment = formatMoment(at, zone, now);
  const why = state === "scheduled" ? "You snoozed it." : escapeMarkdown(reason);
  const when = why.includes(moment) && fate !== "Expires" ? "" : `${fate} ${moment}. `;
  return `- **${escapeMarkdown(action_class)}**: ${escapeMarkdown(shorten(text, 120))}\n  ${when}${why}`;
}
