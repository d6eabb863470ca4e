import type { Verdict } from "../../base/outcome.ts";
import { DAY } from "../../base/time/clock.ts";
import type { Judgement } from "../../gate/candidate.ts";
import { TEXT_LIFETIME } from "../nudge.ts";
import type { Reason } from "../reason.ts";
import { type Progress, type State, UNDELIVERED, WAITING } from "./delivery.ts";

type Response = Pick<Progress, "response_kind" | "responded_at" | "reply_text">;

export type DeliveryEvent =
  | { type: "scheduled"; until: number }
  /** `until` is when a deferral ends, when the digest comes, or when one that is to be sent expires. */
  | { type: "judged"; decision: Judgement["decision"]; reason: Reason; until: number | null }
  /** It keeps waiting, for another time. */
  | { type: "moved"; until: number }
  /** It is to be judged again at once, as a deferred one is. */
  | { type: "recalled" }
  /** It was put in a digest that waits for the homeserver. */
  | { type: "gathered"; reason: Reason }
  /** `seen` is false if its recipient has not joined the room. Silence lasts for `patience`, unless it is `listed` among others. */
  | { type: "sent"; seen: boolean; listed?: boolean; patience: number; at: number }
  | { type: "joined"; patience: number }
  | { type: "snoozed"; silentAt: number }
  | ({ type: "answered"; verdict: Verdict | undefined } & Response)
  /** It was answered or acknowledged, which is neither a rating nor silence. */
  | { type: "handled" }
  | { type: "dropped"; reason: Reason }
  /** Its sender ended it after it was over or delivered, so silence says nothing of it. */
  | { type: "withdrawn"; reason: Reason }
  /** The time that an earlier step asked for has come. Silence says nothing if the recipient was `away`. */
  | { type: "timeout"; dueAt: number; away?: boolean }
  /** It happened out of the bot's sight, so silence says nothing of it. Its text is kept from `since`. */
  | { type: "recorded"; progress: Partial<Omit<Progress, "state" | "unrated">>; since: number };

export interface Step {
  changes: Partial<Progress>;
  /** When to time out next: null for never, and undefined for as before. */
  wakeAt?: number | null;
}

export const UNBORN: Progress = {
  state: null,
  decision: "send",
  reason: { code: "logged" },
  outcome: "pending",
  unrated: "pending",
  sent_at: null,
  shown_at: null,
  settled_at: null,
  response_kind: null,
  responded_at: null,
  reply_text: null,
};

const UNSEEN: State[] = ["unseen", "reported"];
const DELIVERED: State[] = [...UNSEEN, "open", "closed", "erased"];

/** The states in which each event counts. In any other it is stale news, and changes nothing. */
const ACCEPTED_IN: Record<DeliveryEvent["type"], readonly (State | null)[]> = {
  scheduled: [null, ...UNDELIVERED],
  judged: [null, ...UNDELIVERED],
  moved: WAITING,
  recalled: ["deferred", "held"],
  gathered: UNDELIVERED,
  sent: [null, "queued"],
  joined: UNSEEN,
  snoozed: ["open", "closed"],
  answered: DELIVERED,
  handled: [...UNSEEN, "open", "closed"],
  dropped: UNDELIVERED,
  withdrawn: [...DELIVERED, "dropped"],
  timeout: [...UNSEEN, "open", "closed", "dropped"],
  recorded: [null, "closed", "dropped", "erased"],
};

/** The only writer of a delivery's state. Undefined if the event does not apply. */
export function step(delivery: Progress, event: DeliveryEvent, now: number): Step | undefined {
  if (!ACCEPTED_IN[event.type].includes(delivery.state)) return undefined;
  switch (event.type) {
    case "scheduled":
      return wait("scheduled", "defer", { code: "scheduled", until: event.until }, event.until);
    case "judged":
      return judged(event, now);
    case "moved":
      return { changes: {}, wakeAt: event.until };
    case "recalled":
      return { changes: { state: "deferred" }, wakeAt: now };
    case "gathered":
      return wait("queued", "digest", event.reason, null);
    case "sent": {
      if (event.listed && delivery.decision !== "digest")
        return { changes: { state: "closed", sent_at: event.at }, wakeAt: now + TEXT_LIFETIME };
      const next = event.seen
        ? seen(delivery, event.patience, now)
        : { changes: { state: "unseen" as const }, wakeAt: now + DAY };
      if (delivery.decision === "digest") return next;
      return { changes: { sent_at: event.at, shown_at: event.at, ...next.changes }, wakeAt: next.wakeAt };
    }
    case "joined":
      return seen(delivery, event.patience, now);
    case "snoozed":
      return { changes: { state: "open", ...notIgnored(delivery) }, wakeAt: event.silentAt };
    case "handled":
      return { changes: { state: "closed", ...notIgnored(delivery) }, wakeAt: now + TEXT_LIFETIME };
    case "answered":
      return answered(delivery, event, now);
    case "dropped":
      return drop(event.reason, now);
    case "withdrawn":
      return withdrawn(delivery, event.reason, now);
    case "timeout":
      if (event.away && delivery.state === "open")
        return { changes: { state: "closed" }, wakeAt: now + TEXT_LIFETIME };
      return timeout(delivery, event.dueAt, now);
    case "recorded":
      return recorded(delivery, event, now);
  }
}

function judged({ decision, reason, until }: DeliveryEvent & { type: "judged" }, now: number): Step {
  if (decision !== "suppress") return wait(STATE_AFTER[decision], decision, reason, until);
  const { changes, wakeAt } = drop(reason, now);
  return { changes: { ...changes, decision }, wakeAt };
}

const STATE_AFTER = { send: "queued", defer: "deferred", digest: "held" } as const;

function wait(state: State, decision: Progress["decision"], reason: Reason, wakeAt: number | null): Step {
  const outcome = decision === "digest" ? "not_sent" : "pending";
  return { changes: { state, decision, reason, outcome, unrated: outcome }, wakeAt };
}

/** Silence counts only from when its recipient could see it, and never for an item of a digest. */
function seen({ decision }: Progress, patience: number, now: number): Step {
  return decision === "digest"
    ? { changes: { state: "closed" }, wakeAt: now + TEXT_LIFETIME }
    : { changes: { state: "open" }, wakeAt: now + patience };
}

function notIgnored({ outcome, unrated }: Progress): Step["changes"] {
  const reopened = outcome === "ignored" && { outcome: "pending" as const, settled_at: null };
  return { unrated: unrated === "ignored" ? "pending" : unrated, ...reopened };
}

function drop(reason: Reason, now: number): Step {
  return {
    changes: { state: "dropped", outcome: "not_sent", unrated: "not_sent", reason, settled_at: now },
    wakeAt: now + TEXT_LIFETIME,
  };
}

function withdrawn({ state, settled_at }: Progress, reason: Reason, now: number): Step {
  if (state === "dropped" || state === "erased") return { changes: { reason } };
  return { changes: { state: "closed", reason }, wakeAt: (settled_at ?? now) + TEXT_LIFETIME };
}

function answered(delivery: Progress, event: DeliveryEvent & { type: "answered" }, now: number): Step {
  const { verdict, response_kind, responded_at, reply_text } = event;
  const outcome = verdict ?? delivery.unrated;
  const changes: Step["changes"] = {
    outcome,
    response_kind,
    responded_at,
    reply_text,
    shown_at: delivery.shown_at ?? now,
  };
  // Its text is erased by this date, which more talk must not put off.
  if (outcome !== delivery.outcome) changes.settled_at = outcome === "pending" ? null : now;
  if (delivery.state !== "erased" || reply_text === null) return { changes };
  return { changes: { ...changes, state: "closed" }, wakeAt: now + TEXT_LIFETIME };
}

function timeout(delivery: Progress, dueAt: number, now: number): Step {
  const { state, outcome, unrated, settled_at } = delivery;
  if (state === "unseen") return { changes: { state: "reported" }, wakeAt: now + TEXT_LIFETIME };
  if (state === "reported") return drop({ code: "never_joined" }, now);
  if (state === "open") {
    const silence = outcome === "pending" && { outcome: "ignored" as const, settled_at: dueAt };
    const changes = {
      state: "closed",
      unrated: unrated === "pending" ? "ignored" : unrated,
      ...silence,
    } as const;
    return { changes, wakeAt: (settled_at ?? now) + TEXT_LIFETIME };
  }
  const eraseAt = (settled_at ?? 0) + TEXT_LIFETIME;
  return eraseAt > now
    ? { changes: {}, wakeAt: eraseAt }
    : { changes: { state: "erased", reply_text: null }, wakeAt: null };
}

function recorded(
  delivery: Progress,
  { progress, since }: DeliveryEvent & { type: "recorded" },
  now: number,
): Step {
  const { outcome = delivery.outcome, decision = delivery.decision } = progress;
  const silence = decision === "digest" ? "not_sent" : "ignored";
  const unrated = outcome === "pending" || outcome === "not_sent" ? outcome : silence;
  const wakeAt = since + TEXT_LIFETIME;
  return wakeAt > now
    ? { changes: { state: "closed", unrated, ...progress }, wakeAt }
    : { changes: { state: "erased", unrated, ...progress, reply_text: null }, wakeAt: null };
}
