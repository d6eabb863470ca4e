import { z } from "zod";
import { actionClass } from "../../base/action-class.ts";
import { userId } from "../../base/ids.ts";
import { OUTCOMES } from "../../base/outcome.ts";
import { share } from "../../base/share.ts";
import type { Token } from "../../config/http.ts";
import type { Details } from "../../nudges/nudge.ts";
import type { NewNudge } from "../../nudges/store.ts";

/** What a sender may say of a nudge, whoever delivers it. Many clients write null for what they leave out. */
export const detailFields = {
  action_class: actionClass.describe("The kind of nudge, such as weather. Taste is learned for each class."),
  for: userId.nullish().describe("In a shared room, the one person whose answer counts."),
  benefit_band: share.nullish().describe("How much it helps if wanted: 0, 0.15, 0.4 (default), 0.7 or 1."),
  urgency: share.nullish().describe("Default 0.5. From 0.9 it skips quiet hours and learning."),
  cost_tokens: z.int().min(0).max(1e9).nullish().describe("Model tokens that acting on it would cost."),
  note: z.string().max(300).nullish().describe("For the sender's own records; the person does not see it."),
  skill: z.string().min(1).max(64).nullish().describe("The skill that led to it."),
  key: z.string().min(1).max(255).nullish().describe("A repeat with the same key returns the first nudge."),
};

export function detailsOf(input: z.output<z.ZodObject<typeof detailFields>>, token: Token): Details {
  return {
    source: token.name,
    actionClass: input.action_class,
    for: input.for ?? undefined,
    benefitBand: input.benefit_band ?? undefined,
    urgency: input.urgency ?? undefined,
    costTokens: input.cost_tokens ?? undefined,
    note: input.note ?? undefined,
    skill: input.skill ?? undefined,
    key: input.key ?? undefined,
  };
}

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
  outcome: z.enum(OUTCOMES),
  response_kind: z.enum(["reaction", "text"]).nullable(),
  reply_text: optionalText.describe("The person's own words, when they were no verdict."),
  text: optionalText,
  note: optionalText,
  skill: optionalText,
  created_at: z.iso.datetime(),
  due_at: optionalTime.describe("When a scheduled, deferred or digested nudge moves on."),
  sent_at: optionalTime,
  responded_at: optionalTime,
});

export type NudgeView = z.output<typeof nudgeView>;

function iso(time: number | null | undefined): string | null {
  return typeof time === "number" ? new Date(time).toISOString() : null;
}

export function viewOf(nudge: NewNudge): NudgeView {
  return {
    id: nudge.id ?? null,
    action_class: nudge.action_class,
    recipient: nudge.recipient ?? null,
    room_id: nudge.room_id ?? null,
    event_id: nudge.event_id ?? null,
    decision: nudge.decision,
    reason: nudge.reason,
    outcome: nudge.outcome,
    response_kind: nudge.response_kind ?? null,
    reply_text: nudge.reply_text ?? null,
    text: nudge.text ?? null,
    note: nudge.note ?? null,
    skill: nudge.skill ?? null,
    created_at: new Date(nudge.created_at).toISOString(),
    due_at: iso(nudge.due_at),
    sent_at: iso(nudge.sent_at),
    responded_at: iso(nudge.responded_at),
  };
}
