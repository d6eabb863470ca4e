import MarkdownIt from "markdown-it";
import type { Clock } from "../../base/clock.ts";
import { formatMoment } from "../../base/local-time.ts";
import { Refusal } from "../../base/refusal.ts";
import { count, escapeMarkdown, shorten } from "../../base/text.ts";
import type { Preferences } from "../../gate/preferences.ts";
import type { Waiting } from "../../nudges/nudge.ts";
import type { NudgeStore } from "../../nudges/store.ts";
import type { Command } from "../command.ts";

const LISTED = 20;
const PREVIEW_LENGTH = 120;
/** Enough for a preview of a text that is mostly links. */
const PARSED_LENGTH = 2000;

const markdownIt = new MarkdownIt();

interface Parts {
  clock: Clock;
  store: NudgeStore;
  preferences: Preferences;
}

export function heldCommand({ clock, store, preferences }: Parts): Command {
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
  // The reason for a deferral names its end.
  const when = state === "deferred" && fate === "Comes" ? "" : `${fate} ${formatMoment(at, zone, now)}. `;
  const why = state === "scheduled" ? "You snoozed it." : escapeMarkdown(reason);
  return `- **${escapeMarkdown(action_class)}**: ${escapeMarkdown(previewOf(text))}\n  ${when}${why}`;
}

/** The first words of a text, without its Markdown, which a cut would leave open. */
function previewOf(markdown: string): string {
  const blocks = markdownIt
    .parse(markdown.slice(0, PARSED_LENGTH), {})
    .map(({ children, content }) =>
      children
        ? children.map((span) => (span.type.endsWith("break") ? " " : span.content)).join("")
        : content,
    );
  return shorten(blocks.filter(Boolean).join(" ").trim(), PREVIEW_LENGTH);
}
