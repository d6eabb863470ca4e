import { z } from "zod";

export type UserId = `@${string}`;
/** Opaque: from room version 12 it has no server part. */
export type RoomId = `!${string}`;
export type RoomAlias = `#${string}`;
export type EventId = `$${string}`;
/** Whose taste a nudge is judged by: one person, or a whole room. */
export type Recipient = UserId | RoomId;

/** The Matrix specification caps every identifier at 255 bytes. */
function identifier<Id extends string>(pattern: RegExp, expected: string): z.ZodType<Id, string> {
  const schema: z.ZodType<string, string> = z.string().max(255).regex(pattern, `expected ${expected}`);
  return schema as z.ZodType<Id, string>;
}

export const userId = identifier<UserId>(/^@[^\s:]+:\S+$/, "a user id such as @ana:example.org");
export const roomId = identifier<RoomId>(/^!\S+$/, "a room id that starts with !");
export const eventId = identifier<EventId>(/^\$\S+$/, "an event id that starts with $");
export const recipient = identifier<Recipient>(/^(@[^\s:]+:|!)\S+$/, "a user id or a room id");
export const address = identifier<Recipient | RoomAlias>(
  /^([@#][^\s:]+:|!)\S+$/,
  "a user id (@ana:example.org), a room id (!…) or an alias (#home:example.org)",
);

export function isUserId(id: string): id is UserId {
  return id.startsWith("@");
}

export function isRoomId(id: string): id is RoomId {
  return id.startsWith("!");
}
