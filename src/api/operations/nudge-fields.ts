import { z } from "zod";
import { userId } from "../../base/ids.ts";
import { OUTCOMES } from "../../base/outcome.ts";
import { iso } from "../../base/time/timestamp.ts";
import type { Token } from "../../config/http.ts";
import type { Deliveries } from "../../nudges/deliveries/deliveries.ts";
import type { Entry } from "../../nudges/deliveries/delivery.ts";
import { WAITING } from "../../nudges/deliveries/delivery.ts";
import type { Lookup } from "../../nudges/lookup.ts";
import type { Preview } from "../../nudges/nudges.ts";
import { reasonForSender } from "../../nudges/reason.ts";
import { response, withIsoTime } from "../../nudges/response.ts";
import { isAdmin } from "../operation.ts";

export const addressee = userId.nullish().describe("In a shared room, the one person whose answer counts.");

const MAX_WAIT_SECONDS = 300;

export const waitSeconds = z.coerce
  .number("expected seconds, such as 30")
  .min(0)
  .max(MAX_WAIT_SECONDS, `must be at most ${MAX_WAIT_SECONDS} seconds`)
  .default(0)
  .describe("Seconds to wait.");

const optionalText = z.string().nullable();
const optionalTime = z.iso.datetime().nullable();

export const nudgeView = z.object({
  id: optionalText.describe("Null in a dry run."),
  action_class: z.string(),
  recipient: optionalText,
  room_id: optionalText,
  event_id: optionalText.describe("Null until it is delivered."),
  decision: z.enum(["send", "defer", "digest", "suppress"]),
  reason: z.string(),
  reason_code: z.string().describe("The kind of reason, for programs."),
  outcome: z.enum(OUTCOMES),
  response_kind: z.enum(["reaction", "text"]).nullable(),
  reply_text: optionalText.describe("The person's own words, when they were no rating."),
  answer: z
    .object({ choice: optionalText, text: optionalText, by: optionalText, at: z.iso.datetime() })
    .nullable()
    .describe("Of a question: the label that was picked, or else the person's words."),
  acknowledged: z.object({ by: optionalText, at: z.iso.datetime() }).nullable(),
  closed: response.shape.closed.unwrap().nullable().describe("Why it no longer takes a response."),
  text: optionalText,
  note: optionalText,
  skill: optionalText,
  created_at: z.iso.datetime(),
  due_at: optionalTime.describe("When a scheduled, deferred or digested nudge moves on."),
  sent_at: optionalTime,
  responded_at: optionalTime,
});

export type NudgeView = z.output<typeof nudgeView>;

export interface Viewer {
  lookup: Lookup;
  deliveries: Deliveries;
}

export function viewOf({ lookup, deliveries }: Viewer, { nudge, delivery }: Entry, token: Token): NudgeView {
  const dueAt = WAITING.includes(delivery.state) ? deliveries.dueAt(delivery) : undefined;
  return {
    ...previewView(lookup, { nudge, delivery, dueAt }, token),
    event_id: lookup.messageOf(delivery)?.event_id ?? null,
  };
}

export function previewView(lookup: Lookup, preview: Preview, token: Token): NudgeView {
  const { nudge, delivery, dueAt } = preview;
  const reason = isAdmin(token)
    ? { code: delivery.reason.code, sentence: lookup.explain(preview) }
    : reasonForSender(delivery.reason, delivery.decision);
  return {
    id: nudge.id ?? null,
    action_class: nudge.action_class,
    recipient: delivery.recipient,
    room_id: delivery.room_id,
    event_id: null,
    decision: delivery.decision,
    reason: reason.sentence,
    reason_code: reason.code,
    outcome: delivery.outcome,
    response_kind: delivery.response_kind,
    reply_text: delivery.reply_text,
    answer: withIsoTime(nudge.answer) ?? null,
    acknowledged: withIsoTime(nudge.acknowledged) ?? null,
    closed: nudge.closed ?? null,
    text: nudge.text ?? null,
    note: nudge.note ?? null,
    skill: nudge.skill ?? null,
    created_at: iso(nudge.created_at),
    due_at: (delivery.state && WAITING.includes(delivery.state) && iso(dueAt)) || null,
    sent_at: iso(delivery.sent_at) ?? null,
    responded_at: iso(delivery.responded_at) ?? null,
  };
}
