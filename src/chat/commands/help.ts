import { Refusal } from "../../base/refusal.ts";
import type { Command } from "../command.ts";

export function helpCommand(others: Command[]): Command {
  return {
    name: "help",
    summary: "this list",
    usage: [["!help quiet", "the forms of one command"]],
    run({ role, words: [topic] }) {
      const offered = [...others, this].filter((command) => !command.adminOnly || role === "admin");
      if (!topic) {
        const lines = offered.map(({ name, summary }) => `- \`!${name}\`: ${summary}`);
        const intro = "Rate a nudge with 👍, 👎 or 🤷 (not relevant), or reply `+` or `-`.";
        return { markdown: [intro, "", ...lines, "", "For more on one, try `!help remind`."].join("\n") };
      }
      const command = offered.find(({ name }) => name === topic.replace(/^!/, ""));
      if (!command) throw new Refusal("not_found", "I have no such command. !help lists them.");
      const forms = command.usage.map(([form, effect]) => `- \`${form}\`: ${effect}`);
      return { markdown: [`**!${command.name}**: ${command.summary}`, "", ...forms].join("\n") };
    },
  };
}
