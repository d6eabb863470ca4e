import { z } from "zod";
import { parseOrRefuse } from "../../base/parse.ts";
import { isRecord } from "../../base/record.ts";
import { Refusal } from "../../base/refusal.ts";
import { SECOND } from "../../base/time/clock.ts";
import { formatMoment } from "../../base/time/local-time.ts";
import { bodyBytes, fieldsOf } from "../body.ts";
import { classFrom, type Message, optionalText } from "../format.ts";
import { jsonExcess } from "../json-limits.ts";
import { bold, join, link, loadEmoji, plain } from "../markup.ts";
import type { Reader } from "../reader.ts";
import { fromBlocks } from "./blocks.ts";
import { type Context, fromMrkdwn, labelOf, unescapeSlack } from "./mrkdwn.ts";
import { blockList, listOf } from "./nodes.ts";

/** Slack itself cuts a message at 40,000 characters. */
export const SLACK_BODY_LIMIT = 128 * 1024;
/** Each block and element costs far more to read than a value of another format. */
const MAX_VALUES = 10_000;

const attachment = z.object({
  fallback: optionalText,
  pretext: optionalText,
  author_name: optionalText,
  title: optionalText,
  title_link: optionalText,
  text: optionalText,
  fields: listOf(z.object({ title: optionalText, value: optionalText })),
  image_url: optionalText,
  footer: optionalText,
  blocks: blockList,
  actions: blockList,
});

const payload = z.object({
  text: optionalText,
  mrkdwn: z.boolean().nullish(),
  username: optionalText,
  blocks: blockList,
  attachments: listOf(attachment),
});

function fromAttachment(given: z.output<typeof attachment>, context: Context): string {
  const text = (mrkdwn: string): string => fromMrkdwn(mrkdwn, context);
  const fields = given.fields.map((field) => {
    const value = text(field.value);
    // A code block or a quotation is one only at the start of a line.
    return join([bold(text(field.title)), value], /^(```|>)/.test(value) ? ":\n" : ": ");
  });
  const lines = [
    text(given.pretext),
    text(given.author_name),
    bold((given.title && link(labelOf(given.title, context), given.title_link)) || text(given.title)),
    text(given.text),
    ...fields,
  ];
  const content =
    join([join(lines, "\n"), fromBlocks(given.blocks, context)], "\n\n") || text(given.fallback);
  const footer = [fromBlocks(given.actions, context), link("Image", given.image_url), text(given.footer)];
  // A table would take in the lines that follow it.
  return join([content, join(footer, "\n")], given.blocks.length > 0 ? "\n\n" : "\n");
}

function messageOf(fields: unknown, context: Context): Message {
  const { text, mrkdwn, username, blocks, attachments } = parseOrRefuse(payload, fields);
  // Beside blocks, `text` is only what a notification shows in their place.
  const main =
    fromBlocks(blocks, context) ||
    (mrkdwn === false ? plain(unescapeSlack(text)) : fromMrkdwn(text, context));
  return {
    text: join([main, ...attachments.map((each) => fromAttachment(each, context))], "\n\n"),
    actionClass: classFrom(username),
  };
}

function hasItemWith(list: unknown, names: string[]): boolean {
  return Array.isArray(list) && list.some((item) => isRecord(item) && names.some((name) => name in item));
}

export const slackMessage: Reader = {
  recognises: ({ fields: { blocks, attachments, icon_emoji, mrkdwn, text } = {} }) =>
    hasItemWith(blocks, ["type"]) ||
    hasItemWith(attachments, ["fallback", "pretext", "text", "title", "fields", "blocks"]) ||
    (typeof text === "string" && (Boolean(icon_emoji || mrkdwn) || /<https?:[^\s<>|]{1,2000}\|/.test(text))),
  async read(payload, { body, zone, now }, inbox) {
    if (bodyBytes(body).length > SLACK_BODY_LIMIT)
      throw new Refusal(
        "too_large",
        `A message in Slack's format can be up to ${SLACK_BODY_LIMIT / 1024} KiB.`,
      );
    const fields = fieldsOf(payload);
    const excess = jsonExcess(JSON.stringify(fields), MAX_VALUES);
    if (excess) throw excess;
    const timeOf = (seconds: string): string =>
      /^\d{1,10}$/.test(seconds) ? formatMoment(Number(seconds) * SECOND, zone, now) : "";
    await inbox.send(messageOf(fields, { emojiOf: await loadEmoji(), timeOf }));
    return undefined;
  },
};
