import { count } from "../../base/text.ts";

export interface Finding {
  /** Only a `problem` makes the command fail. */
  status: "ok" | "note" | "problem" | "skipped";
  message: string;
}

export interface Check extends Finding {
  name: string;
}

export const ok = (message: string): Finding => ({ status: "ok", message });
export const note = (message: string): Finding => ({ status: "note", message });
export const problem = (message: string): Finding => ({ status: "problem", message });

export function renderReport(checks: Check[]): string {
  const lines = checks.map(({ status, name, message }) => {
    const heading = `${(status === "problem" ? "PROBLEM" : status).padEnd(9)}${name.padEnd(12)}`;
    return heading + message.replaceAll("\n", `\n${" ".repeat(heading.length)}`);
  });
  const problems = checks.filter(({ status }) => status === "problem").length;
  return `${lines.join("\n")}\n\n${problems === 0 ? "No problems" : count(problems, "problem")}.`;
}
