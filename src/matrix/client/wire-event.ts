import { z } from "zod";
import type { EventId, RoomId, UserId } from "../../base/ids.ts";
import { isRecord } from "../../base/record.ts";
import type { Content, StateEvent } from "../rooms/room-state.ts";

/** Older rooms hold ids that today's grammar forbids, so only the sigil is checked. */
export function sigil<Id extends string>(first: string): z.ZodType<Id, string> {
  const schema: z.ZodType<string, string> = z.string().startsWith(first);
  return schema as z.ZodType<Id, string>;
}

const content = z.custom<Content>(isRecord);

const wireEvent = z.object({
  event_id: sigil<EventId>("$"),
  room_id: sigil<RoomId>("!").optional(),
  type: z.string(),
  sender: sigil<UserId>("@"),
  origin_server_ts: z.int(),
  state_key: z.string().optional(),
  redacts: z.unknown().optional(),
  content,
  unsigned: content.optional(),
});

/** A timeline event. The homeserver vouches for all of it but the content. */
export type WireEvent = z.output<typeof wireEvent>;

/** An invite comes with state that has no id and no time. */
const stateEvent = z.object({
  type: z.string(),
  state_key: z.string(),
  sender: z.string(),
  origin_server_ts: z.int().optional(),
  content,
});

/** A malformed item is left out, so that it cannot hold up the rest. */
function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.array(z.unknown()).transform((items) => items.flatMap((each) => item.safeParse(each).data ?? []));
}

export const wireEvents = listOf(z.compile(wireEvent));
export const stateEvents: z.ZodType<StateEvent[]> = listOf(stateEvent);

export function isState(event: WireEvent): event is WireEvent & StateEvent {
  return event.state_key !== undefined;
}

export function isMembershipOf(user: UserId, event: Pick<WireEvent, "type" | "state_key">): boolean {
  return event.type === "m.room.member" && event.state_key === user;
}

/** A member's change of name or avatar is spelled as a join too. */
export function isProfileChange({ content, unsigned }: Pick<WireEvent, "content" | "unsigned">): boolean {
  const before = unsigned?.prev_content;
  return content.membership === "join" && isRecord(before) && before.membership === "join";
}

export function isJoinOf(user: UserId, event: WireEvent): boolean {
  return isMembershipOf(user, event) && event.content.membership === "join" && !isProfileChange(event);
}

export function serverOf(user: string): string {
  return user.slice(user.indexOf(":") + 1);
}

export function localpartOf(user: string): string {
  return user.slice(1, user.indexOf(":"));
}

/** The id of the event that it edits. A relation travels outside any ciphertext. */
export function editedBy({ content }: WireEvent): string | undefined {
  const relation = content["m.relates_to"];
  return isRecord(relation) && relation.rel_type === "m.replace" ? String(relation.event_id) : undefined;
}
