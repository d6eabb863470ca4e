import { z } from "zod";
import { shorten } from "../base/text.ts";

/** An admin must see all that they approve. The two joiners stay, as scripts and emoji need them. */
const INVISIBLE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}]/gu;

/** Text bound for a prompt, made one visible line so that it cannot start an item or a section of its own. */
const visibleLine = z.string().overwrite(asVisibleLine).min(1, "must not be empty");

function asVisibleLine(text: string): string {
  // A file holds millions of names, and most are one plain word.
  if (!/[^!-~]/.test(text)) return text;
  return text.replace(/\s/g, " ").replace(INVISIBLE, "").replace(/ +/g, " ").trim();
}

function line(maxLength: number): z.ZodString {
  return visibleLine.max(maxLength, `must be at most ${maxLength} characters`);
}

/** An agent does not choose the names of its tools, so a long one must not cost it the turn. */
const toolName = visibleLine.overwrite((name) => shorten(name, 200));
export const actorName = line(100);
export const ruleText = line(500);
export const rationale = line(1000);

export const toolSequence = z.object({
  actor: actorName.describe("The agent's own stable name."),
  tools: z
    .array(toolName)
    .max(1000)
    .describe("The tools of one turn, in order. A name may carry a qualifier: `run_command:git commit`."),
  success: z
    .boolean()
    .default(true)
    .describe("False if the turn failed, so that nothing is learned from it."),
});

/** A file is mined once and not stored, so its turns may be of any length. */
export const toolSequenceInFile = toolSequence.extend({ tools: z.array(toolName) });

type ToolSequence = z.output<typeof toolSequence>;

/** Why the miner has no use for a turn, or undefined if it has. */
export function whyUnusable({ tools, success }: ToolSequence): string | undefined {
  if (!success) return "Only successful turns are learned from.";
  return tools.length < 2 ? "A sequence needs two tools or more." : undefined;
}
