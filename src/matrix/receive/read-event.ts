import { z } from "zod";
import type { EventId, RoomId } from "../../base/ids.ts";
import { sigil, type WireEvent } from "../client/wire-event.ts";
import type { Edit, Message, Reaction, Redaction, UnableToDecrypt } from "../events.ts";
import { mentionsIn } from "./mentions.ts";
import { type Bot, withoutMention, withoutReplyFallback } from "./message-text.ts";

const eventId = sigil<EventId>("$");

const reaction = z.compile(
  z.object({
    "m.relates_to": z.object({ rel_type: z.literal("m.annotation"), event_id: eventId, key: z.string() }),
  }),
);

const text = z.object({
  msgtype: z.string().optional(),
  body: z.string(),
  formatted_body: z.string().optional().catch(undefined),
  "m.mentions": z
    .object({ user_ids: z.array(z.string()) })
    .optional()
    .catch(undefined),
});

const relation = z.object({
  rel_type: z.string().optional(),
  event_id: eventId.optional(),
  is_falling_back: z.boolean().optional(),
  "m.in_reply_to": z.object({ event_id: eventId }).optional(),
});

const TEXT_TYPES: readonly unknown[] = ["m.text", "m.notice", "m.emote"];

export interface Setting {
  room: RoomId;
  position: number;
  live: boolean;
}

/** What someone else's event means to features, if anything. A redacted event has no content and means nothing. */
export function readEvent(
  event: WireEvent,
  { room, position, live }: Setting,
  bot: () => Bot,
): Message | Edit | Reaction | Redaction | undefined {
  const { event_id: id, sender, origin_server_ts: at, type, content } = event;
  if (type === "m.reaction") {
    const to = reaction.safeParse(content).data?.["m.relates_to"];
    return to && { kind: "reaction", id, room, sender, at, position, target: to.event_id, key: to.key };
  }
  const where = { id, room, sender, at, position };
  if (type === "m.room.redaction") {
    // At the top level up to room version 10, and in the content from 11.
    const target = eventId.safeParse(event.redacts ?? content.redacts).data;
    return target && { kind: "redaction", ...where, target };
  }
  if (type !== "m.room.message" && type !== "m.sticker") return undefined;

  const related = relation.safeParse(content["m.relates_to"] ?? {}).data;
  if (related?.rel_type === "m.replace") {
    const written = text.safeParse(content["m.new_content"]).data;
    if (!written || !related.event_id) return undefined;
    // An edit does not say whether it edits a reply, so a fallback is known by its look.
    const said = readText(written, /^> (\* )?<@/.test(written.body), bot());
    return { kind: "edit", ...where, target: related.event_id, text: said.text };
  }
  const written = text.safeParse(content).data;
  if (!written) return undefined;
  return {
    kind: "message",
    ...where,
    ...readText(written, related?.["m.in_reply_to"] !== undefined, bot()),
    ...(written.formatted_body && { mentions: mentionsIn(written.formatted_body) }),
    notice: written.msgtype === "m.notice",
    live,
    ...placeOf(related),
  };
}

/** What a ciphertext shows of itself: its relation travels in the clear. */
export function readUnableToDecrypt(
  { event_id: id, sender, content }: WireEvent,
  room: RoomId,
): UnableToDecrypt {
  return {
    kind: "unable-to-decrypt",
    id,
    room,
    sender,
    ...placeOf(relation.safeParse(content["m.relates_to"]).data),
  };
}

function placeOf(related: z.output<typeof relation> | undefined): Pick<Message, "replyTo" | "thread"> {
  const thread = related?.rel_type === "m.thread" ? related.event_id : undefined;
  const quoted = related?.["m.in_reply_to"]?.event_id;
  return { replyTo: thread && related?.is_falling_back ? undefined : quoted, thread };
}

function readText(
  written: z.output<typeof text>,
  isReply: boolean,
  bot: Bot,
): Pick<Message, "text" | "addressed"> {
  if (!TEXT_TYPES.includes(written.msgtype)) return { text: "", addressed: false };
  const body = isReply ? withoutReplyFallback(written.body) : written.body;
  const mentioned: readonly string[] = written["m.mentions"]?.user_ids ?? [];
  // A reply pings whoever it answers, whatever it begins with.
  const rest = withoutMention(body.trim(), bot, !isReply && mentioned.includes(bot.id));
  return { text: rest ?? body.trim(), addressed: rest !== undefined };
}
