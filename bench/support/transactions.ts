import { randomUUID } from "node:crypto";
import { newEventId, type Seat } from "./history.ts";

/** An event as Synapse pushes it to an appservice. */
export function eventFrom({ person, room }: Seat, type: string, content: object): object {
  return {
    type,
    content,
    event_id: newEventId(),
    room_id: room,
    sender: person,
    user_id: person,
    origin_server_ts: Date.now(),
    age: 20,
    unsigned: { age: 20 },
  };
}

export function transactionPath(): string {
  return `/_matrix/app/v1/transactions/${randomUUID()}`;
}
