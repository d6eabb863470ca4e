import type { Doubt } from "./learning/doubt.ts";
import type { RecipientModel } from "./learning/recipient-model.ts";
import type { Hold } from "./learning/trial.ts";
import type { GateRule } from "./rule.ts";
import type { Words } from "./words.ts";

/** All that a decision depends on. What costs a lookup is a function, as most decisions need little of it. */
export interface Situation {
  now: number;
  /** Most specific first. */
  rules: GateRule[];
  budget: number;
  zone(): string;
  isOverBudget(): boolean;
  isPaused(): boolean;
  quietUntil(at: number): number | undefined;
  nextDigest(): number;
  words(): Words;
  model(): RecipientModel;
  hold(doubt: Doubt): Hold | undefined;
}
