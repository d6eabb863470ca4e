import { SECOND } from "../../base/time/clock.ts";
import { type Nudge, TEXT_LIFETIME } from "../../nudges/nudge.ts";
import { clip } from "../markup.ts";
import type { Publication } from "./publication.ts";
import { fileNameOf, messageOf } from "./text.ts";

/** Clients require an upload's URL, but a file can be fetched only from its room. */
const NO_URL = "about:blank";

export function unixTime(milliseconds: number): number {
  return Math.floor(milliseconds / SECOND);
}

/** The message as ntfy would answer it, which leaves out what is empty. */
export function answerTo(given: Publication, nudge: Nudge, now: number): object {
  const { topic, sequence_id, title, priority, tags, click, icon, attach, markdown, actions, ignored } =
    given;
  const at = given.sendAt ?? now;
  const expires = unixTime(at + TEXT_LIFETIME);
  const name = fileNameOf(given);
  const [file] = given.files;
  return withoutEmpty({
    id: nudge.id,
    sequence_id,
    time: unixTime(at),
    expires,
    event: "message",
    topic: topic ?? nudge.action_class,
    title,
    message: clip(messageOf(given)),
    priority,
    tags,
    click,
    icon,
    actions: actions.map(({ clear, ...action }, index) => ({
      id: String(index + 1),
      clear: clear ?? false,
      ...withoutEmpty(action),
    })),
    attachment: file
      ? { name, type: nudge.files?.[0]?.type, size: file.data.length, expires, url: NO_URL }
      : name && { name, url: attach },
    content_type: markdown && "text/markdown",
    ignored,
  });
}

function withoutEmpty(fields: Record<string, unknown>): object {
  const filled: Record<string, unknown> = {};
  for (const name in fields) {
    const value = fields[name];
    if (Array.isArray(value) ? value.length > 0 : value) filled[name] = value;
  }
  return filled;
}
