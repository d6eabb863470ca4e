import type { UserId } from "../../base/ids.ts";

export interface Bot {
  id: UserId;
  /** As shown in this room. */
  name: string | undefined;
}

/** Some clients put a mention into the plain body as a Markdown link. */
const LINKED_MENTION = /^\[[^\]\n]{0,256}\]\(https:\/\/matrix\.to\/#\/([^\s)?]{1,765})[^\s)]*\)/;

/** Older clients begin a reply with the message that it answers, as lines of `> `. */
export function withoutReplyFallback(body: string): string {
  const lines = body.split("\n");
  const first = lines.findIndex((line) => !line.startsWith("> ") && line !== ">");
  return first === -1 ? "" : lines.slice(first).join("\n");
}

/**
 * What follows a leading mention of the bot, or undefined if there is none. A bare name, as in
 * "Nudgeloop is quiet today", is a mention only if the message `pings` the bot or a command follows.
 */
export function withoutMention(body: string, bot: Bot, pings: boolean): string | undefined {
  for (const spelling of spellings(body, bot)) {
    if (body.slice(0, spelling.length).toLowerCase() !== spelling.toLowerCase()) continue;
    const rest = body.slice(spelling.length);
    const punctuation = /^ ?[:,](\s+|$|(?=!))/.exec(rest)?.[0];
    if (punctuation) return rest.slice(punctuation.length);
    const certain = pings || /^[@[]/.test(spelling) || /^\s+!/.test(rest);
    if (certain && /^(\s|$)/.test(rest)) return rest.trimStart();
  }
  return undefined;
}

function spellings(body: string, { id, name }: Bot): string[] {
  const connection = LINKED_MENTION.exec(body);
  if (connection) return [id, encodeURIComponent(id)].includes(connection[1] ?? "") ? [connection[0]] : [];
  const localpart = id.slice(1, id.indexOf(":"));
  // FluffyChat puts a name with spaces in brackets.
  return [id, ...(name ? [name, `@${name}`, `@[${name}]`] : []), localpart, `@${localpart}`];
}
