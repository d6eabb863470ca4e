/** Makes someone's text safe to place inside a line of our own Markdown. */
export function escapeMarkdown(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>&~|#]/g, "\\$&");
}

/** Cuts text to at most `limit` characters, marking the cut. */
export function shorten(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, "")}…`;
}

/** `count(2, "nudge")` is "2 nudges". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount.toLocaleString("en")} ${amount === 1 ? noun : plural}`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** Joins the parts that are not empty. */
export function paragraphs(...parts: (string | false)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function lines(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

/** More backticks around the text than any run inside it keep it from ending the span or block. */
function backticks(text: string, atLeast: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), atLeast));
}

export function codeSpan(line: string): string {
  const [fence, padding] = [backticks(line, 1), line.includes("`") ? " " : ""];
  return fence + padding + line + padding + fence;
}

export function fenced(text: string, language = ""): string {
  const fence = backticks(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}
