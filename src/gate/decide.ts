import { DAY, HOUR } from "../base/clock.ts";
import { isRoomId } from "../base/ids.ts";
import { formatMoment, nextTimeOfDay } from "../base/local-time.ts";
import { count, percent } from "../base/text.ts";
import { type Candidate, type Judgement, URGENT } from "./candidate.ts";
import { currentOrNext } from "./daily-span.ts";
import { momentOf, SLOT_STARTS } from "./model.ts";
import type { GateRule } from "./rule.ts";
import { type Taste, threshold } from "./taste.ts";

const LONGEST_DEFERRAL = 4 * HOUR;
/** How far above the threshold an hour must be to be worth waiting for. */
const CLEARLY_BETTER = 0.1;
/** A held class is tried again once it has missed both this long and this many nudges. */
const TRIAL_AFTER = { time: 7 * DAY, nudges: 3 };

/** What learning has put in the digest since the class last went out. */
export interface Hold {
  since: number;
  nudges: number;
}

/** All that a decision depends on. What costs a lookup is a function, as most decisions need little of it. */
export interface Situation {
  now: number;
  zone: string;
  /** Most specific first. */
  rules: GateRule[];
  budget: number;
  sentToday(): number;
  quietUntil(at: number): number | undefined;
  nextDigest(): number;
  taste(): Taste;
  hold(): Hold | undefined;
}

/** The gate's table: the first row that matches decides. */
export function decide(candidate: Candidate, situation: Situation): Judgement {
  const { now, budget } = situation;
  const rules = rulesInForce(situation.rules);
  const muteOfUrgent = rules.find(({ effect }) => effect.kind === "mute" && effect.includesUrgent);
  const mute = rules.find(({ effect }) => effect.kind === "mute");
  const [rule] = rules;

  if (expiresBy(candidate, now))
    return { decision: "suppress", reason: "It expired before it could be sent." };
  if (muteOfUrgent) return muted(muteOfUrgent);
  if (candidate.kind === "reminder") return send("You asked for this reminder.");
  if (candidate.urgency >= URGENT) return send("It is urgent, and urgent nudges never wait.");
  if (mute) return muted(mute);

  const quietUntil = situation.quietUntil(now);
  if (quietUntil)
    return wait(candidate, situation, quietUntil, "It is quiet hours", "Change them with !quiet.");

  const ruled = rule && follow(rule, candidate, situation);
  if (ruled) return ruled;
  if (candidate.kind === "alert") return send("It is a monitoring alert, and ratings never hold those back.");
  if (situation.sentToday() >= budget) {
    const cause = `Today's budget of ${count(budget, "nudge")} is spent`;
    return digestUnlessLost(candidate, situation, cause, `To exempt this class, say ${exempt(candidate)}.`);
  }
  if (rule) return { ...send(`The rule “${rule.description}” allows this hour.`), ruleId: rule.id };
  if (isRoomId(candidate.recipient)) return send("It is for the whole room, and no rule holds it back.");
  return weigh(candidate, situation);
}

/** An "always" is an exception to every broader rule. */
function rulesInForce(rules: GateRule[]): GateRule[] {
  const exception = rules.findIndex(({ effect }) => effect.kind === "always");
  return exception < 0 ? rules : rules.slice(0, exception + 1);
}

/** Undefined inside a window's hours, where the budget still applies. */
function follow(rule: GateRule, candidate: Candidate, situation: Situation): Judgement | undefined {
  const { effect, description, id: ruleId } = rule;
  const cause = `The rule “${description}” covers it`;
  if (effect.kind === "always") return { ...send(`${cause}. ${undo(rule)}`), ruleId };
  const digest = (why: string): Judgement => {
    const late = expiresBy(candidate, situation.nextDigest()) ? ", though it expires before then" : "";
    return { decision: "digest", reason: `${why}, so it goes in the digest${late}. ${undo(rule)}`, ruleId };
  };
  if (effect.kind !== "window") return digest(cause);
  const { start, end } = currentOrNext(effect, situation.now, situation.zone);
  if (start <= situation.now) return undefined;
  // The rule and the quiet hours would pass it back and forth for ever.
  if ((situation.quietUntil(start) ?? start) >= end)
    return digest(`${cause}, and its hours are all quiet hours`);
  return { ...wait(candidate, situation, start, cause, undo(rule)), ruleId };
}

function weigh(candidate: Candidate, situation: Situation): Judgement {
  const { now, zone } = situation;
  const { actionClass } = candidate;
  const [taste, moment, bar] = [situation.taste(), momentOf(now, zone), threshold(candidate)];
  const { counts, objections, objectionsInARow } = taste.evidence(actionClass);
  if (counts.accepted + objections.length === 0)
    return send(`You have not rated ${actionClass} yet, so it goes out.`);

  const chance = taste.chance(actionClass, moment);
  const estimate = `I put the chance that you want ${actionClass} now at ${percent(chance)}`;
  if (!taste.objectsTo(actionClass, moment, bar)) {
    return send(
      chance >= bar
        ? `${estimate}, and it needs ${percent(bar)}. A few 👎 move it to your digest.`
        : `${estimate}, but only your own repeated 👎 or 🤷 hold a class back.`,
    );
  }

  const hold = situation.hold();
  if (hold && now - hold.since >= TRIAL_AFTER.time && hold.nudges >= TRIAL_AFTER.nudges) {
    return send(
      `I have held ${actionClass} back for a while, and this one checks whether you want it again.`,
    );
  }
  const cause =
    chance < bar
      ? `After ${objections.length} 👎 or 🤷, ${estimate}, under the ${percent(bar)} that it needs`
      : `Your last ${objectionsInARow} ratings of ${actionClass} were 👎 or 🤷`;
  const remedy = `To overrule me, give it 👍 or say ${exempt(candidate)}.`;
  const later = candidate.deferred ? undefined : betterHour(candidate, situation, bar);
  const judgement = later
    ? wait(candidate, situation, later, cause, remedy)
    : digestUnlessLost(candidate, situation, cause, remedy);
  return { ...judgement, learned: judgement.decision !== "send" };
}

/** The soonest part of the day in which they have liked this class, and are still clearly likely to. */
function betterHour(candidate: Candidate, situation: Situation, bar: number): number | undefined {
  const { now, zone } = situation;
  const taste = situation.taste();
  const { likedSlots } = taste.evidence(candidate.actionClass);
  // The first part of the day begins at midnight, which is nobody's better hour.
  return SLOT_STARTS.filter((hour, slot) => hour > 0 && likedSlots.has(slot))
    .map((hour) => nextTimeOfDay(now, hour * 60, zone))
    .filter((at) => at - now <= LONGEST_DEFERRAL && !expiresBy(candidate, at) && !situation.quietUntil(at))
    .sort((a, b) => a - b)
    .find((at) => taste.chance(candidate.actionClass, momentOf(at, zone)) >= bar + CLEARLY_BETTER);
}

/** An expiry does not break into hours that a person closed: only urgency does. */
function wait(candidate: Candidate, at: Situation, until: number, cause: string, remedy: string): Judgement {
  const moment = formatMoment(until, at.zone, at.now);
  const effect = expiresBy(candidate, until)
    ? ` until ${moment}, and it expires before then`
    : `, so it waits until ${moment}`;
  return {
    decision: "defer",
    until: Math.min(until, candidate.expiresAt ?? until),
    reason: `${cause}${effect}. ${remedy}`,
  };
}

/** The gate's own thrift must never cost a nudge. */
function digestUnlessLost(
  candidate: Candidate,
  situation: Situation,
  cause: string,
  remedy: string,
): Judgement {
  return expiresBy(candidate, situation.nextDigest())
    ? send(`${cause}, but it would expire before the digest, so it goes out now.`)
    : { decision: "digest", reason: `${cause}, so it goes in the digest. ${remedy}` };
}

function expiresBy({ expiresAt }: Candidate, at: number): boolean {
  return expiresAt !== undefined && expiresAt <= at;
}

function send(reason: string): Judgement {
  return { decision: "send", reason };
}

function muted(rule: GateRule): Judgement {
  return {
    decision: "suppress",
    reason: `The rule “${rule.description}” drops it. ${undo(rule)}`,
    ruleId: rule.id,
  };
}

function undo({ id }: GateRule): string {
  return `Undo that with !directives remove ${id}.`;
}

function exempt({ recipient, actionClass }: Candidate): string {
  const name = actionClass.includes(" ") ? `"${actionClass}"` : actionClass;
  return `!directives add ${isRoomId(recipient) ? "room " : ""}always send ${name}`;
}
