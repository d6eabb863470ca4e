import type { UserId } from "../../base/ids.ts";
import { Refusal } from "../../base/refusal.ts";
import { count } from "../../base/text.ts";
import type { Directives } from "../../directives/directives.ts";
import type { Feedback } from "../../feedback/feedback.ts";
import type { Gate } from "../../gate/gate.ts";
import type { Preferences } from "../../gate/preferences.ts";
import type { Nudges } from "../../nudges/nudges.ts";
import type { Reminders } from "../../nudges/reminders.ts";
import type { NudgeStore } from "../../nudges/store.ts";
import type { Routines } from "../../skills/routines.ts";
import type { Command } from "../command.ts";

interface Parts {
  store: NudgeStore;
  nudges: Nudges;
  feedback: Feedback;
  gate: Gate;
  preferences: Preferences;
  reminders: Reminders;
  directives: Directives;
  routines: Routines;
}

const HISTORY = "your past nudges, your ratings and replies, and all that I learned from them";
const SETTINGS = "your rules and mutes, reminders, routines, undelivered nudges, quiet hours and time zone";

export function forgetCommand(parts: Parts): Command {
  const answers: Record<string, (person: UserId) => string> = {
    "": () => `This erases ${HISTORY}. It cannot be undone. To go ahead, send \`!forget confirm\`.`,
    confirm: (person) => forgetHistory(parts, person),
    everything: () =>
      `This erases ${HISTORY}; and ${SETTINGS}. To go ahead, send \`!forget everything confirm\`.`,
    "everything confirm": (person) => forgetEverything(parts, person),
  };
  return {
    name: "forget",
    summary: "erase what I know of you",
    usage: [
      ["!forget", "erase your history, after a confirmation"],
      ["!forget everything", `also ${SETTINGS}`],
    ],
    run({ sender, words }) {
      const form = words.join(" ");
      const answer = Object.hasOwn(answers, form) && answers[form];
      if (!answer) throw new Refusal("invalid", "Try !forget, or !forget everything.");
      return { markdown: answer(sender), personal: true };
    },
  };
}

function erase(
  { store, feedback, gate, directives }: Parts,
  person: UserId,
): { erased: number; rules: number } {
  const erased = store.deleteHistory(person);
  feedback.forget(person);
  gate.forget(person);
  return { erased, rules: directives.forget(person) };
}

function forgetHistory(parts: Parts, person: UserId): string {
  const { erased, rules } = erase(parts, person);
  const kept = [
    count(rules, "rule or mute", "rules and mutes"),
    count(parts.reminders.countFor(person), "reminder"),
    count(parts.store.undeliveredTo(person).length, "undelivered nudge"),
  ];
  return [
    `I erased ${count(erased, "nudge")} and all your ratings. Messages in your rooms stay where they are.`,
    `I kept ${kept.join(", ")}, and your routines, quiet hours and time zone. \`!forget everything\` erases those too.`,
  ].join("\n\n");
}

function forgetEverything(parts: Parts, person: UserId): string {
  const { store, nudges, preferences, reminders, directives, routines } = parts;
  for (const nudge of store.undeliveredTo(person)) nudges.withdraw(nudge);
  const { erased } = erase(parts, person);
  directives.removeAll(person);
  reminders.cancelAll(person);
  routines.forget(person);
  preferences.forget(person);
  return `I erased ${count(erased, "nudge")}, all your ratings, and ${SETTINGS}.`;
}
