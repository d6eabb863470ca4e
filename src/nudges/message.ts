import { MINUTE } from "../base/clock.ts";
import { isUserId, type Recipient } from "../base/ids.ts";
import { formatMoment } from "../base/local-time.ts";
import { VERDICT_EMOJI } from "../base/outcome.ts";
import { escapeMarkdown } from "../base/text.ts";
import { DEFAULT_URGENCY, URGENT } from "../gate/candidate.ts";
import type { Outgoing } from "../matrix/outgoing.ts";
import type { Rooms } from "../matrix/rooms.ts";
import type { Nudge, Waiting } from "./nudge.ts";

const LATE = 5 * MINUTE;

export function isUrgent({ urgency }: Pick<Nudge, "urgency">): boolean {
  return (urgency ?? DEFAULT_URGENCY) >= URGENT;
}

export function refOf({ id }: Pick<Nudge, "id">): string {
  return `nudge:${id}`;
}

/** When its sender meant it to arrive. */
export function meantFor(nudge: Nudge): number {
  return Math.max(nudge.created_at, nudge.send_at ?? 0);
}

export function mentionsOf(recipient: Recipient): Outgoing["mentions"] {
  return isUserId(recipient) ? [recipient] : [];
}

/** In a shared room, the others can see whose it is. */
export function markdownOf(nudge: Nudge, text: string): string {
  return nudge.addressee && nudge.addressee !== nudge.target
    ? `${escapeMarkdown(nudge.addressee)}:\n\n${text}`
    : text;
}

export function messageOf(nudge: Waiting, zone: string, now: number): Outgoing {
  return {
    to: nudge.target,
    priority: isUrgent(nudge) ? "urgent" : "normal",
    markdown: markdownOf(nudge, nudge.text),
    notify: true,
    mentions: mentionsOf(nudge.recipient),
    tapTargets: Object.values(VERDICT_EMOJI),
    lateNote: {
      after: meantFor(nudge) + LATE,
      markdown: `*From ${formatMoment(meantFor(nudge), zone, now)}*`,
    },
    expiresAt: nudge.expires_at ?? undefined,
    ref: refOf(nudge),
  };
}

/** The edit that brings a delivered nudge up to date, or a new message if others have since come into its DM. */
export function editOf(rooms: Rooms, nudge: Nudge, text: string): Outgoing | undefined {
  const { target, room_id, event_id } = nudge;
  if (!target || !room_id || !event_id) return undefined;
  const message = { priority: "normal", markdown: markdownOf(nudge, text) } as const;
  return isUserId(target) && !rooms.isPrivateWith(room_id, target)
    ? { ...message, to: target, notify: false }
    : { ...message, to: room_id, notify: true, replaces: event_id };
}
