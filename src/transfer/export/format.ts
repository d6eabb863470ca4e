import { z } from "zod";
import { actorName, ruleText, toolSequence } from "../../agents/inputs.ts";
import { actionClass } from "../../base/action-class.ts";
import { eventId, recipient, roomId, userId } from "../../base/ids.ts";
import { OUTCOMES, VERDICTS } from "../../base/outcome.ts";
import { timeZone } from "../../base/time/local-time.ts";
import { timestamp } from "../../base/time/timestamp.ts";
import { tokenSettings } from "../../config/http.ts";
import { wordHashes } from "../../gate/words.ts";
import { attachments } from "../../nudges/attachments/attachment.ts";
import { request } from "../../nudges/nudge.ts";
import { response } from "../../nudges/response.ts";
import { recurrenceSchema } from "../../reminders/time/recurrence-schema.ts";
import { STATUSES, WITHIN } from "../../rules/directive.ts";
import { mentioning } from "../../rules/mention.ts";

/**
 * People keep these files for years, so every later release reads every version. A new optional field keeps
 * the version; a new kind of line or a changed meaning raises it.
 */
export const FORMAT_VERSION = 2;

/** Absent and null both read as null, as a column would have it. */
function orNull<Schema extends z.ZodType>(schema: Schema): z.ZodDefault<z.ZodNullable<Schema>> {
  return schema.nullable().default(null);
}

const name = z.string().min(1).max(255);
const minute = z.int().min(0).max(1439);
const weekdays = z.array(z.int().min(1).max(7)).min(1).max(7);
const responseKind = z.enum(["reaction", "text"]);

export const header = z.object({ nudgeloop: z.literal("export"), version: z.int().min(1) });

const signal = z.object({
  event_id: eventId,
  edits: orNull(eventId),
  sender: userId,
  at: timestamp,
  kind: responseKind,
  verdict: orNull(z.enum(VERDICTS)),
  text: orNull(z.string()),
});

const delivery = z.object({
  at: timestamp,
  recipient: orNull(recipient),
  outcome: z.enum(OUTCOMES),
  /** Only `backtest` has a use for it. */
  utc_offset_minutes: z.unknown().optional(),
  to: orNull(recipient),
  for: orNull(userId),
  room_id: orNull(roomId),
  event_id: orNull(eventId),
  author: orNull(userId),
  sent_at: orNull(timestamp),
  /** It can be rated, and `at` is when that began. */
  shown: z.boolean().default(false),
  /** It had not reached anyone yet. */
  waiting: orNull(z.enum(["scheduled", "deferred", "held", "queued"])),
  due_at: orNull(timestamp),
  decision: z.enum(["send", "defer", "digest", "suppress"]),
  reason: z.string(),
  rule_id: orNull(name),
  digest: orNull(z.object({ event_id: eventId, item: z.int().min(1) })),
  /** By its own recipient. */
  snoozed: z.boolean().default(false),
  snoozes: z.array(z.object({ person: userId, until: timestamp })).default([]),
  response_kind: orNull(responseKind),
  responded_at: orNull(timestamp),
  settled_at: orNull(timestamp),
  reply_text: orNull(z.string()),
  /** Oldest first. */
  signals: z.array(signal).default([]),
});

export type WrittenDelivery = z.input<typeof delivery>;

/** A nudge with its first delivery. */
const nudge = z.object({
  nudgeloop: z.literal("nudge"),
  id: z.string().regex(/^[\w-]{1,64}$/, "expected up to 64 letters, digits or dashes"),
  ...delivery.shape,
  ...request.shape,
  ...response.shape,
  follows: z.array(name).nullish(),
  // Other programs' histories, and the bot's own nudges, are not held to the API's limits.
  text: orNull(z.string()),
  note: orNull(z.string()),
  labels: z.array(z.string()).nullish(),
  /** Only while it waits. Those of a delivered nudge are in its room. */
  attachments: attachments.optional(),
  word_hashes: wordHashes.nullish(),
  key: orNull(z.string()),
  skill: orNull(name),
  source: name,
  kind: z.enum(["nudge", "alert", "reminder", "logged"]),
  created_at: timestamp,
  /** Its further deliveries, oldest first. */
  escalations: z.array(delivery).optional(),
});

const effect = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("mute"), includes_urgent: z.boolean(), ends_at: timestamp.optional() }),
  z.object({ kind: z.literal("digest") }),
  z.object({ kind: z.literal("always") }),
  z.object({ kind: z.literal("window"), from: minute, until: minute, weekdays }),
]);

const { tools } = toolSequence.shape;

const directive = z.object({
  nudgeloop: z.literal("directive"),
  id: z
    .string()
    .regex(/^[a-z0-9]{1,16}$/, "expected up to 16 small letters or digits")
    .optional(),
  status: z.enum(STATUSES),
  rule: z.discriminatedUnion("kind", [
    z.object({
      kind: z.literal("nudge"),
      recipient,
      action_class: actionClass,
      mentioning: mentioning.optional(),
      effect,
    }),
    z.object({
      kind: z.literal("sequence"),
      token: name,
      actor: actorName,
      after: tools.min(1),
      next: tools.element,
      within: z.enum(WITHIN).default("next"),
      count: z.int().min(0),
      of: z.int().min(0),
    }),
    z.object({
      kind: z.literal("text"),
      token: name.optional(),
      actor: actorName.optional(),
      text: ruleText,
    }),
  ]),
  evidence: z.string().default(""),
  changes: z.array(z.object({ status: z.enum(STATUSES), by: name, at: timestamp })).min(1),
});

const sequence = z.object({
  nudgeloop: z.literal("sequence"),
  token: name,
  actor: actorName,
  at: timestamp,
  tools,
});

const preferences = z.object({
  nudgeloop: z.literal("preferences"),
  recipient,
  timezone: orNull(timeZone),
  quiet: orNull(z.object({ from: minute, until: minute })),
  digest_at: orNull(minute),
  pause: orNull(z.object({ from: timestamp, until: timestamp })),
});

const reminder = z.object({
  nudgeloop: z.literal("reminder"),
  person: userId,
  room_id: roomId,
  text: z.string().min(1),
  due_at: timestamp,
  recurrence: orNull(recurrenceSchema),
  audience: orNull(recipient),
  repeat_minutes: orNull(minute.min(1)),
});

const token = z.object({
  nudgeloop: z.literal("token"),
  name: tokenSettings.shape.name,
  digest: z.hash("sha256"),
  to: z.array(recipient).min(1),
  created_at: timestamp,
});

/** Any line after the header. */
export const line = z.discriminatedUnion("nudgeloop", [
  nudge,
  directive,
  sequence,
  preferences,
  reminder,
  token,
  z.object({ nudgeloop: z.literal("subscription"), person: userId, skill: name }),
  z.object({ nudgeloop: z.literal("skill_switch"), skill: name, enabled: z.boolean() }),
  z.object({ nudgeloop: z.literal("skill_trust"), folder: z.string().min(1), fingerprint: name }),
  z.object({ nudgeloop: z.literal("end") }),
]);

/** One thing that is carried over, whichever program's file it came from. */
export type Item = Exclude<z.output<typeof line>, { nudgeloop: "end" }>;
export type Kind = Item["nudgeloop"];
export type ItemOf<Of extends Kind> = Extract<Item, { nudgeloop: Of }>;

/** An item as it is written, with its times as text. */
export type Written<Of extends Kind = Kind> = Extract<z.input<typeof line>, { nudgeloop: Of }>;
