import { createInterface } from "node:readline/promises";
import { Refusal } from "../../base/refusal.ts";

const MAX_TRIES = 3;

interface Question<Answer> {
  prompt: string;
  /** The option that answers it without a terminal. */
  option: string;
  secret?: boolean;
  /** A `Refusal` is shown, and the question is asked again. */
  read(text: string): Answer | Promise<Answer>;
}

/** Reads what an option gave, and otherwise asks. Questions go to standard error, which leaves `--json` clean. */
export async function answer<Answer>(given: string | undefined, question: Question<Answer>): Promise<Answer> {
  if (given !== undefined) return question.read(given);
  if (!process.stdin.isTTY) {
    throw new Refusal("invalid", `There is no terminal to ask on. Give ${question.option}.`);
  }
  for (let tries = 1; ; tries++) {
    const text = await ask(question.prompt, question.secret);
    try {
      return await question.read(text);
    } catch (error) {
      if (!(error instanceof Refusal) || tries === MAX_TRIES) throw error;
      say(error.message);
    }
  }
}

export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}

async function ask(prompt: string, secret = false): Promise<string> {
  // With no output, readline still edits the line but shows none of it.
  const output = secret ? undefined : process.stderr;
  const reader = createInterface({ input: process.stdin, output, prompt: `${prompt}: `, terminal: true });
  if (secret) process.stderr.write(reader.getPrompt());
  else reader.prompt();
  // Ctrl-C and Ctrl-D end the lines.
  const line = await reader[Symbol.asyncIterator]().next();
  reader.close();
  if (secret || line.done) say("");
  if (line.done) throw new Refusal("invalid", "Stopped. Nothing was written.");
  return line.value;
}
