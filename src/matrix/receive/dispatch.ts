import type { RoomId } from "../../base/ids.ts";
import type { Log } from "../../base/log.ts";
import { type Db, isStorageFailure } from "../../db/db.ts";
import { isolate } from "../../db/isolate.ts";
import { editedBy, isState, type WireEvent } from "../client/wire-event.ts";
import type { UndecryptedEvents } from "../crypto/unable-to-decrypt.ts";
import type { EventHandler } from "../events.ts";
import type { RoomLife } from "../rooms/room-life.ts";
import type { StateEvent } from "../rooms/room-state.ts";
import type { Rooms } from "../rooms/rooms.ts";
import type { SendResults } from "../send/confirm-sent.ts";
import { markerIn } from "../send/marker.ts";
import type { RemoteTimelines } from "./backfill/remote-timelines.ts";
import type { Bot } from "./message-text.ts";
import { readEvent, readUnableToDecrypt } from "./read-event.ts";
import { SeenEvents, type Sighting } from "./seen-events.ts";

export interface TimelineArrival {
  room: RoomId;
  /** Decrypted already, if its key is known. */
  event: WireEvent;
  /** False for history. */
  live: boolean;
  /** The place that it got when it was first seen, and could not be handled yet. */
  position?: number;
  /** It was fetched late, and gets this position if it has not been seen. */
  belongsAt?: number;
}

/** State is applied however often it comes. A timeline event is handled once. */
export type Arrival = TimelineArrival | { room: RoomId; state: readonly StateEvent[] };

export type Undecrypted = UndecryptedEvents<WireEvent, { position: number; live: boolean }>;

interface Parts {
  db: Db;
  log: Log;
  rooms: Rooms;
  life: RoomLife;
  results: SendResults;
  undecrypted: Undecrypted;
  remoteTimelines: RemoteTimelines;
  handle: EventHandler;
}

/** Turns what the homeserver delivered into effects: each event once, and all in one commit. */
export class Dispatcher {
  readonly seen: SeenEvents;

  constructor(private readonly parts: Parts) {
    this.seen = new SeenEvents(parts.db);
  }

  /** `alongside` joins the commit; it moves the cursor. If this throws, nothing has happened. */
  commit(arrivals: readonly Arrival[], alongside?: () => void): void {
    try {
      this.#commit(arrivals, (work) => work(), alongside);
    } catch (error) {
      if (isStorageFailure(error)) throw error;
      // A savepoint costs more than most events do, so only a batch with a bad event pays for them.
      this.#commit(arrivals, (work) => isolate(this.parts, work), alongside);
    }
  }

  /** Tells features of the messages whose keys are overdue. History often has none, and is left out. */
  reportUnableToDecrypt(): void {
    const { db, undecrypted, handle } = this.parts;
    db.transaction(() => {
      for (const { room, event, note } of undecrypted.overdue()) {
        if (note.live) isolate(this.parts, () => handle(readUnableToDecrypt(event, room)));
      }
    });
  }

  #commit(arrivals: readonly Arrival[], run: (work: () => void) => void, alongside?: () => void): void {
    const { db, life, undecrypted } = this.parts;
    db.transaction(() => {
      const seen = this.seen.begin();
      for (const arrival of arrivals) {
        if ("state" in arrival) {
          run(() => life.applyAll(arrival.room, arrival.state));
          continue;
        }
        if (arrival.position !== undefined && !isCiphertext(arrival.event))
          undecrypted.remove(arrival.event.event_id);
        const position = arrival.position ?? this.#place(arrival, seen);
        if (position !== undefined) run(() => this.#take(arrival, position, seen));
      }
      seen.save();
      alongside?.();
    });
  }

  /** Undefined for an event that was seen before. */
  #place({ room, event, belongsAt }: TimelineArrival, seen: Sighting): number | undefined {
    const position = seen.add(event.event_id);
    if (position === undefined) return undefined;
    if (belongsAt !== undefined) return belongsAt;
    this.parts.remoteTimelines.note(room, event, position);
    return position;
  }

  #take(arrival: TimelineArrival, position: number, seen: Sighting): void {
    const { rooms, life, undecrypted, handle } = this.parts;
    const { room, event } = arrival;
    const live = arrival.live && rooms.isJoined(room);
    if (isState(event)) life.apply(room, event);
    else if (event.sender === rooms.botId) this.#takeOwn(room, event, position);
    else if (isCiphertext(event)) undecrypted.add(room, event, { position, live });
    else {
      const bot = (): Bot => ({ id: rooms.botId, name: rooms.state.botName(room) });
      const read = readEvent(event, { room, position, live }, bot);
      if (read?.kind === "redaction") {
        // A redaction can overtake its target, which must then never be handled.
        seen.add(read.target);
        undecrypted.remove(read.target);
      }
      if (read) handle(read);
    }
  }

  #takeOwn(room: RoomId, event: WireEvent, position: number): void {
    const { event_id: id, sender, origin_server_ts: at, type, content } = event;
    if (type !== "m.room.message" && type !== "m.room.encrypted") return;
    const marker = markerIn(content);
    if (marker) this.parts.results.confirm(marker, room, id);
    if (editedBy(event)) return;
    isolate(this.parts, () =>
      this.parts.handle({ kind: "echo", id, room, sender, at, position, about: marker?.about }),
    );
  }
}

/** A redacted event keeps its type and loses its ciphertext. */
export function isCiphertext(event: WireEvent): boolean {
  return event.type === "m.room.encrypted" && !isState(event) && "ciphertext" in event.content;
}
