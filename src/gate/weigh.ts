import { HOUR } from "../base/time/clock.ts";
import { nextTimeOfDay } from "../base/time/local-time.ts";
import type { Candidate, Judgement } from "./candidate.ts";
import { expiresBy, send, wait } from "./judgements.ts";
import { type Doubt, doubtOf, threshold } from "./learning/doubt.ts";
import { occasionOf, SLOT_STARTS } from "./learning/occasion.ts";
import { isTrialDue } from "./learning/trial.ts";
import type { Situation } from "./situation.ts";

const LONGEST_DEFERRAL = 4 * HOUR;
/** How far above the threshold an hour must be to be worth waiting for. */
const CLEARLY_BETTER = 0.2;

/** What the person's ratings say of a nudge that nothing else has decided. */
export function weigh(candidate: Candidate, situation: Situation): Judgement {
  const { actionClass } = candidate;
  const model = situation.model();
  if (!model.classes().has(actionClass)) return send({ code: "unrated" });

  const occasion = occasionOf(actionClass, situation.words(), situation.now, situation.zone());
  const [estimate, bar] = [model.estimate(occasion), threshold(candidate)];
  const { chance } = estimate;
  const doubt = doubtOf(model.evidence(actionClass), occasion, estimate, bar);
  if (!doubt) return send({ code: chance >= bar ? "wanted" : "too_few_objections", chance, bar });
  return Object.assign(holdBack(candidate, situation, doubt), { doubt });
}

function holdBack(candidate: Candidate, situation: Situation, doubt: Doubt): Judgement {
  const hold = situation.hold(doubt);
  if (hold && isTrialDue(hold, situation.now)) return send({ code: "trial" });
  const later = candidate.deferred ? undefined : betterHour(candidate, situation);
  if (later) return wait(candidate, later, doubt.objection);
  // The gate's own thrift must never cost a nudge.
  if (expiresBy(candidate, situation.nextDigest())) return send({ ...doubt.objection, effect: "send" });
  return { decision: "digest", reason: { ...doubt.objection, effect: "digest", expires: false } };
}

/** The soonest part of the day in which they have liked this class, and are clearly likely to like this nudge. */
function betterHour(candidate: Candidate, situation: Situation): number | undefined {
  const [now, zone] = [situation.now, situation.zone()];
  const [model, bar] = [situation.model(), threshold(candidate)];
  const evidence = model.evidence(candidate.actionClass);
  const isBetter = (at: number): boolean => {
    const occasion = occasionOf(candidate.actionClass, situation.words(), at, zone);
    const estimate = model.estimate(occasion);
    return estimate.chance >= bar + CLEARLY_BETTER && !doubtOf(evidence, occasion, estimate, bar);
  };
  // The first part of the day begins at midnight, which is nobody's better hour.
  return SLOT_STARTS.filter((hour, slot) => hour > 0 && evidence.likedSlots.has(slot))
    .map((hour) => nextTimeOfDay(now, hour * 60, zone))
    .filter((at) => at - now <= LONGEST_DEFERRAL && !expiresBy(candidate, at) && !situation.quietUntil(at))
    .sort((a, b) => a - b)
    .find(isBetter);
}
