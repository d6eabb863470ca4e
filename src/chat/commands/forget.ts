import type { UserId } from "../../base/ids.ts";
import { Refusal } from "../../base/refusal.ts";
import { type Forgetting, SETTINGS } from "../../nudges/forgetting.ts";
import type { Command } from "../command.ts";

const HISTORY = "your past nudges, your ratings and replies, and all that I learned from them";

export function forgetCommand({ forgetting }: { forgetting: Forgetting }): Command {
  const answers: Record<string, (person: UserId) => string> = {
    "": () => `This erases ${HISTORY}. It cannot be undone. To go ahead, send \`!forget confirm\`.`,
    confirm: (person) => forgetting.start(person, false),
    everything: () =>
      `This erases ${HISTORY}; and ${SETTINGS}. To go ahead, send \`!forget everything confirm\`.`,
    "everything confirm": (person) => forgetting.start(person, true),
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
