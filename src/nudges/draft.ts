import { isRoomId, isUserId, type Recipient, type RoomId, type UserId } from "../base/ids.ts";
import { Refusal } from "../base/refusal.ts";
import type { Rooms } from "../matrix/rooms.ts";
import type { Details, Nudge, Waiting } from "./nudge.ts";

type Described = Pick<
  Nudge,
  | "source"
  | "action_class"
  | "key"
  | "addressee"
  | "benefit_band"
  | "urgency"
  | "cost_tokens"
  | "note"
  | "skill"
>;

export function columnsOf(details: Details): Described {
  return {
    source: details.source,
    action_class: details.actionClass,
    key: details.key ?? null,
    addressee: details.for ?? null,
    benefit_band: details.benefitBand ?? null,
    urgency: details.urgency ?? null,
    cost_tokens: details.costTokens ?? null,
    note: details.note ?? null,
    skill: details.skill ?? null,
  };
}

export interface Destination {
  target: Recipient;
  recipient: Recipient;
  room_id: RoomId | null;
}

/** Works out whose nudge it is: the addressee's, the only person's in the room, or else the whole room's. */
export function destinationOf(rooms: Rooms, to: Recipient, addressee?: UserId): Destination {
  if (!isRoomId(to)) {
    if (addressee && addressee !== to) {
      throw new Refusal("invalid", "for: names someone in a shared room, so `to` must be that room");
    }
    return { target: to, recipient: to, room_id: rooms.dmOf(to) ?? null };
  }
  const room = rooms.successor(to);
  if (addressee && rooms.isJoined(room) && !rooms.people(room).includes(addressee)) {
    throw new Refusal("invalid", `for: ${addressee} is not in that room`);
  }
  return { target: room, recipient: addressee ?? rooms.soleMember(room) ?? room, room_id: room };
}

/** What a sender schedules for a room is for whoever is there by then, unless the room is someone's DM. */
export function laterDestinationOf(rooms: Rooms, to: Recipient, addressee?: UserId): Destination {
  const destination = destinationOf(rooms, to, addressee);
  const { target, recipient, room_id } = destination;
  const isPersonal = addressee || (isUserId(recipient) && room_id === rooms.dmOf(recipient));
  return isPersonal ? destination : { ...destination, recipient: target };
}

/** Where a nudge can go by now. One that was a person's as they were alone in its room follows them to their DM. */
export function placeOf(
  rooms: Rooms,
  { target, addressee, recipient }: Pick<Waiting, "target" | "addressee" | "recipient">,
): Recipient {
  const stays =
    addressee || !isRoomId(target) || !isUserId(recipient) || rooms.soleMember(target) === recipient;
  return stays ? target : recipient;
}
