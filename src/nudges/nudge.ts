import { DAY } from "../base/clock.ts";
import type { EventId, Recipient, RoomId, UserId } from "../base/ids.ts";
import type { Outcome } from "../base/outcome.ts";
import type { Candidate, Judgement } from "../gate/candidate.ts";

/** Fits one encrypted event as both plain text and ordinary HTML. */
export const MAX_TEXT_BYTES = 16_384;

/** How long a nudge's text outlives its outcome. */
export const TEXT_LIFETIME = 30 * DAY;

/**
 * The source of a copy that brings back a snoozed nudge. Its `key` is the original's id. It only carries
 * a message: answers to it settle the original, and it stays pending and out of all figures.
 */
export const SNOOZE = "chat:snooze";

/**
 * scheduled ─┬→ queued → (unseen) → open ─┬→ closed → erased
 * deferred  ─┴→ held → digesting ─────────┘
 *
 * `unseen` is delivered to a room that its recipient has not joined. `open` can still become ignored.
 * `closed` awaits nothing, though feedback still counts; a muted, expired or failed nudge goes straight there.
 */
export type State =
  "scheduled" | "deferred" | "held" | "queued" | "digesting" | "unseen" | "open" | "closed" | "erased";

/** The states of a nudge that has still to reach anyone. */
export const UNDELIVERED: readonly State[] = ["scheduled", "deferred", "held", "queued", "digesting"];

/** What a sender says of a nudge, whoever delivers it. */
export interface Details {
  /** A token's name, or a name with a colon for the bot's own: `chat:reminder`, `routine:<skill>`. */
  source: string;
  actionClass: string;
  for?: UserId;
  benefitBand?: number;
  urgency?: number;
  costTokens?: number;
  note?: string;
  skill?: string;
  /** A repeat from the same source to the same recipient returns the first nudge. */
  key?: string;
}

export interface Draft extends Details {
  kind: Candidate["kind"];
  to: Recipient;
  text: string;
  sendAt?: number;
  expiresAt?: number;
}

/** A row of `nudges`. */
export interface Nudge {
  seq: number;
  id: string;
  source: string;
  /** `logged` is another program's message. */
  kind: Candidate["kind"] | "logged";
  key: string | null;
  /** Where it was sent to: a person (their DM) or a room. Only a logged nudge can lack one. */
  target: Recipient | null;
  /** The `for` that the sender gave. */
  addressee: UserId | null;
  /** Whose opinion counts, and whose taste it teaches. */
  recipient: Recipient | null;
  room_id: RoomId | null;
  action_class: string;
  skill: string | null;
  benefit_band: number | null;
  urgency: number | null;
  cost_tokens: number | null;
  created_at: number;
  send_at: number | null;
  expires_at: number | null;
  state: State;
  /** When a scheduled, deferred or held nudge moves on. */
  due_at: number | null;
  /** When an unseen nudge is reported, an open one ignored, or a closed one erased. */
  review_at: number | null;
  decision: Judgement["decision"];
  rule_id: string | null;
  digest: number | null;
  digest_item: number | null;
  event_id: EventId | null;
  /** Who posted a logged nudge. */
  author: UserId | null;
  /** Its message's place in the order of arrival. */
  position: number | null;
  sent_at: number | null;
  /** Set once it can have an outcome to learn from: at delivery, or when it is rated in a digest. */
  shown_at: number | null;
  /** 1 if the text changed while its message was on the way. */
  stale: number;
  snoozed: number;
  /** 1 if it was pending when the bot stopped watching it, as an imported one is: silence says nothing of it. */
  unwatched: number;
  /** 1 once the admins know that nobody has joined to see it. */
  reported: number;
  outcome: Outcome;
  response_kind: "reaction" | "text" | null;
  responded_at: number | null;
  settled_at: number | null;
  reason: string;
  note: string | null;
  reply_text: string | null;
  text: string | null;
}

/** A nudge of the bot's own that has not gone out yet, and so has all that sending needs. */
export interface Waiting extends Nudge {
  kind: Candidate["kind"];
  target: Recipient;
  recipient: Recipient;
  text: string;
}

/** The changes that end a nudge which reached nobody. */
export function dropped(
  now: number,
  reason: string,
): Pick<Nudge, "state" | "outcome" | "reason" | "due_at" | "settled_at" | "review_at"> {
  return {
    state: "closed",
    outcome: "not_sent",
    reason,
    due_at: null,
    settled_at: now,
    review_at: now + TEXT_LIFETIME,
  };
}

/** The id of the nudge that an answer to this one is about. */
export function originalId({ id, source, key }: Pick<Nudge, "id" | "source" | "key">): string {
  return source === SNOOZE && key ? key : id;
}
