import type { TimeOfDay } from "../base/time/local-time.ts";

/** What an accepted rule does to a class of nudges. */
export type RuleEffect =
  /** With `endsAt` it lies over the class's other rule, which applies again afterwards. */
  | { kind: "mute"; includesUrgent: boolean; endsAt?: number }
  | { kind: "digest" }
  | { kind: "always" }
  /** Send only from `from` until `until`, past midnight if need be; equal times mean all day. 1 is Monday. */
  | { kind: "window"; from: TimeOfDay; until: TimeOfDay; weekdays: number[] };

/** An accepted rule, as the gate enforces it. */
export interface GateRule {
  id: string;
  /** The rule in words, such as "mute weather", for the reason that the gate gives. Plain text. */
  description: string;
  effect: RuleEffect;
}

/** The nudges that a rule covers. */
export interface Scope {
  actionClass: string;
  /** Only those with this word or phrase in their text or labels. */
  mentioning?: string | undefined;
}

/** As it is typed in a command. */
export function spellScope({ actionClass, mentioning }: Scope): string {
  return quoted(actionClass) + spellMention(mentioning);
}

export function spellMention(mentioning: string | undefined): string {
  return mentioning === undefined ? "" : ` mentioning ${quoted(mentioning)}`;
}

function quoted(name: string): string {
  return name.includes(" ") ? `"${name}"` : name;
}
