import { isRoomId } from "../base/ids.ts";
import { currentOrNext } from "../base/time/daily-span.ts";
import { type Candidate, type Judgement, QUIET, URGENT } from "./candidate.ts";
import { expiresBy, send, wait } from "./judgements.ts";
import type { GateRule } from "./rule.ts";
import type { Situation } from "./situation.ts";
import { weigh } from "./weigh.ts";

/** The gate's table: the first row that matches decides. */
export function decide(candidate: Candidate, situation: Situation): Judgement {
  return (
    byTheirWord(candidate, situation) ?? withinBudget(candidate, situation, byDefault(candidate, situation))
  );
}

/** Rows 1 to 5, which are asked again just before a nudge goes out. Undefined if none of them matches. */
export function byTheirWord(candidate: Candidate, situation: Situation): Judgement | undefined {
  const { now } = situation;
  const rules = rulesInForce(situation);
  const muteOfUrgent = rules.find(({ effect }) => effect.kind === "mute" && effect.includesUrgent);
  const mute = rules.find(({ effect }) => effect.kind === "mute");
  const [rule] = rules;

  if (expiresBy(candidate, now)) return { decision: "suppress", reason: { code: "expired" } };
  if (muteOfUrgent) return muted(muteOfUrgent);
  if (candidate.kind === "reminder") return send({ code: "reminder" });
  if (candidate.urgency >= URGENT) return send({ code: "urgent" });
  if (mute) return muted(mute);

  const quietUntil = situation.quietUntil(now);
  if (quietUntil)
    return wait(candidate, quietUntil, { code: situation.isPaused() ? "paused" : "quiet_hours" });
  return rule && follow(rule, candidate, situation);
}

function byDefault(candidate: Candidate, situation: Situation): Judgement {
  const [rule] = rulesInForce(situation);
  if (candidate.kind === "alert" || candidate.kind === "question") return send({ code: candidate.kind });
  if (rule) return send({ code: "rule_hours", rule: cite(rule) });
  if (isRoomId(candidate.recipient)) return send({ code: "whole_room" });
  return weigh(candidate, situation);
}

/** A spent budget makes a heavy class quiet, unless they like it. */
function withinBudget(candidate: Candidate, situation: Situation, judgement: Judgement): Judgement {
  if (judgement.decision !== "send" || !spendsBudget(candidate) || !situation.isOverBudget())
    return judgement;
  const { accepted, dismissed, irrelevant } = situation.model().evidence(candidate.actionClass).counts;
  return accepted > dismissed + irrelevant
    ? judgement
    : { ...judgement, reason: { code: "budget", budget: situation.budget } };
}

export function spendsBudget({ kind, urgency }: Candidate): boolean {
  return kind === "nudge" && urgency > QUIET && urgency < URGENT;
}

/** An "always" is an exception to every broader rule. */
function rulesInForce({ rules: all, now }: Situation): GateRule[] {
  const rules = all.filter(
    ({ effect }) => effect.kind !== "mute" || (effect.endsAt ?? Number.POSITIVE_INFINITY) > now,
  );
  const exception = rules.findIndex(({ effect }) => effect.kind === "always");
  return exception < 0 ? rules : rules.slice(0, exception + 1);
}

/** Undefined inside a window's hours, where the budget still applies. */
function follow(rule: GateRule, candidate: Candidate, situation: Situation): Judgement | undefined {
  const { effect } = rule;
  if (effect.kind === "always") return send({ code: "always", rule: cite(rule) });
  const digest = (code: "rule" | "rule_in_quiet_hours"): Judgement => ({
    decision: "digest",
    reason: {
      code,
      rule: cite(rule),
      effect: "digest",
      expires: expiresBy(candidate, situation.nextDigest()),
    },
  });
  if (effect.kind !== "window") return digest("rule");
  const { start, end } = currentOrNext(effect, situation.now, situation.zone());
  if (start <= situation.now) return undefined;
  // The rule and the quiet hours would pass it back and forth for ever.
  if ((situation.quietUntil(start) ?? start) >= end) return digest("rule_in_quiet_hours");
  return wait(candidate, start, { code: "rule", rule: cite(rule) });
}

function muted(rule: GateRule): Judgement {
  return { decision: "suppress", reason: { code: "muted", rule: cite(rule) } };
}

function cite({ id, description }: GateRule): Pick<GateRule, "id" | "description"> {
  return { id, description };
}
