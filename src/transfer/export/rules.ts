import type { Rule } from "../../directives/directive.ts";
import type { ItemOf } from "./format.ts";

type ExportedRule = ItemOf<"directive">["rule"];

export function exportedRule(rule: Rule): ExportedRule {
  if (rule.kind !== "nudge") return rule;
  const { kind, recipient, actionClass, effect } = rule;
  return {
    kind,
    recipient,
    action_class: actionClass,
    effect: effect.kind === "mute" ? { kind: "mute", includes_urgent: effect.includesUrgent } : effect,
  };
}

export function importedRule(rule: ExportedRule): Rule {
  if (rule.kind !== "nudge") return rule;
  const { kind, recipient, action_class, effect } = rule;
  return {
    kind,
    recipient,
    actionClass: action_class,
    effect: effect.kind === "mute" ? { kind: "mute", includesUrgent: effect.includes_urgent } : effect,
  };
}
