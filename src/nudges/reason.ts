import { formatMoment } from "../base/time/local-time.ts";
import { describeGateReason, type GateReason, type Reader } from "../gate/reason.ts";

const UNTRACKED = "so it stays pending: it never becomes ignored, and teaches the gate nothing.";

const SENTENCES = {
  gathered: "It had to wait, and came due with several others, so they went out as one digest.",
  resolved_while_waiting: "It was resolved while it waited, so it goes in the digest.",
  expired_in_queue: "It expired before the homeserver took it.",
  never_joined: "Its recipient never joined the room.",
  token_removed: "Its sender's token was removed.",
  acknowledged: "Someone acknowledged it before it went out.",
  erased: "Its recipient erased it.",
  removed: "Its sender removed it.",
  replaced: "Its sender replaced it with a newer one.",
  cleared: "Its sender cleared it.",
  logged: "Another program sent it.",
  logged_unsent: "Its sender chose not to send it.",
  logged_elsewhere: `The bot is not in that room and cannot see answers, ${UNTRACKED} Use send_nudge (POST /v1/nudges) instead.`,
  logged_without_event: `Without room_id and event_id the bot cannot see answers, ${UNTRACKED} Use send_nudge (POST /v1/nudges) instead.`,
  recovered: "It went out after the backup that the bot was restored from.",
  exported_while_waiting:
    "It was waiting when it was exported. It is not sent from here, as it may have gone out since.",
};

/** The ways in which a sender ends a nudge. */
export const WITHDRAWALS = ["removed", "replaced", "cleared"] as const;
export type Withdrawal = (typeof WITHDRAWALS)[number];

type Plain = { code: keyof typeof SENTENCES };

/** Why a delivery is where it is. It is stored as a code, and becomes a sentence when it is shown. */
export type Reason =
  | GateReason
  | Plain
  | { code: "scheduled"; until: number }
  | { code: "failed"; cause: string }
  /** A sentence from an export, or from a database of release 0.1.0. */
  | { code: "recorded"; text: string; rule?: { id: string } };

/** In plain text. */
export function describeReason(reason: Reason, reader: Reader): string {
  if (isPlain(reason)) return SENTENCES[reason.code];
  switch (reason.code) {
    case "scheduled":
      return `It is scheduled for ${formatMoment(reason.until, reader.zone, reader.now)}.`;
    case "failed":
      return describeFailure(reason.cause);
    case "recorded":
      return reason.text;
    default:
      return describeGateReason(reason, reader);
  }
}

/** What a sender may know of the gate's reasons: the kind, and nothing of a person's ratings, rules, hours or zone. */
const KINDS = {
  allowed: "Nothing holds it back.",
  urgent: "It is urgent, and urgent nudges never wait.",
  expired: "It expired before it could be sent.",
  scheduled: "It is scheduled for later.",
  muted: "Its recipient has muted it.",
  quiet_hours: "It waits for the end of its recipient's quiet hours.",
  paused: "It waits for the end of its recipient's pause.",
  rule: "A rule of its recipient's holds it back. It still arrives, later or in the digest.",
  budget: "Its recipient's budget for today is spent, so it comes without a sound.",
  ratings: "Its recipient's ratings hold it back. It still arrives, later or in the digest.",
  recorded: "Its reason was recorded by an earlier release, or elsewhere.",
};

/** A reason as a token without the admin scope sees it. */
export function reasonForSender(reason: Reason, decision: string): { code: string; sentence: string } {
  if (isPlain(reason)) return { code: reason.code, sentence: SENTENCES[reason.code] };
  if (reason.code === "failed") return { code: reason.code, sentence: describeFailure(reason.cause) };
  const isOwnKind = reason.code in KINDS && reason.code !== "ratings" && reason.code !== "rule";
  const held = "rule" in reason ? "rule" : "ratings";
  const code = isOwnKind ? (reason.code as keyof typeof KINDS) : decision === "send" ? "allowed" : held;
  return { code, sentence: KINDS[code] };
}

function describeFailure(cause: string): string {
  return `It could not be delivered: ${cause}.`;
}

function isPlain(reason: Reason): reason is Plain {
  return reason.code in SENTENCES;
}
