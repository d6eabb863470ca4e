import type { Log } from "../base/log.ts";
import type { Clock } from "../base/time/clock.ts";
import type { Config } from "../config/schema.ts";
import type { Db } from "../db/db.ts";
import { UndecryptedEvents } from "./crypto/unable-to-decrypt.ts";
import type { EventHandler } from "./events.ts";
import { RemoteTimelines } from "./receive/backfill/remote-timelines.ts";
import { Dispatcher, type Undecrypted } from "./receive/dispatch.ts";
import { RoomLife } from "./rooms/room-life.ts";
import { RoomMoves } from "./rooms/room-moves.ts";
import type { Rooms } from "./rooms/rooms.ts";
import { SendResults } from "./send/confirm-sent.ts";
import type { Outbox } from "./send/outbox.ts";
import type { Composer, OutgoingFile } from "./send/outgoing.ts";
import { TapTargets } from "./send/tap-targets.ts";

export interface RecordsDependencies {
  db: Db;
  clock: Clock;
  log: Log;
  config: Pick<Config, "admins" | "allow">;
  rooms: Rooms;
  outbox: Outbox;
  handle: EventHandler;
  compose: Composer;
  /** The file of a reserved message, if it has one. */
  fileOf(messageId: number): OutgoingFile | undefined;
}

/** The half of the Matrix layer that writes down what happened. It needs no network. */
export interface Records extends RecordsDependencies {
  taps: TapTargets;
  moves: RoomMoves;
  undecrypted: Undecrypted;
  remoteTimelines: RemoteTimelines;
  life: RoomLife;
  results: SendResults;
  dispatcher: Dispatcher;
}

export function openRecords(parts: RecordsDependencies): Records {
  const taps = new TapTargets(parts);
  const moves = new RoomMoves(parts.db);
  const undecrypted: Undecrypted = new UndecryptedEvents(parts);
  const remoteTimelines = new RemoteTimelines(parts);
  const life = new RoomLife({ ...parts, moves });
  const results = new SendResults({ ...parts, taps });
  const dispatcher = new Dispatcher({ ...parts, life, results, undecrypted, remoteTimelines });
  return { ...parts, taps, moves, undecrypted, remoteTimelines, life, results, dispatcher };
}
