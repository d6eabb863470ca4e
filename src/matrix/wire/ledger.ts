import type { Clock } from "../../base/clock.ts";
import type { Log } from "../../base/log.ts";
import type { Config } from "../../config/schema.ts";
import type { Db } from "../../db/db.ts";
import { ParkedEvents } from "../crypto/parked.ts";
import type { EventHandler } from "../events.ts";
import type { Outbox } from "../outbox.ts";
import type { Rooms } from "../rooms.ts";
import { Deliveries } from "./deliveries.ts";
import { Intake, type Parked } from "./intake.ts";
import { RoomLife } from "./room-life.ts";
import { RoomMoves } from "./room-moves.ts";
import { TapTargets } from "./tap-targets.ts";

export interface LedgerDependencies {
  db: Db;
  clock: Clock;
  log: Log;
  config: Pick<Config, "admins" | "allow">;
  rooms: Rooms;
  outbox: Outbox;
  handle: EventHandler;
}

/** The half of the Matrix layer that writes down what happened. It needs no network. */
export interface Ledger extends LedgerDependencies {
  taps: TapTargets;
  moves: RoomMoves;
  parked: Parked;
  life: RoomLife;
  deliveries: Deliveries;
  intake: Intake;
}

export function openLedger(deps: LedgerDependencies): Ledger {
  const taps = new TapTargets(deps);
  const moves = new RoomMoves(deps.db);
  const parked: Parked = new ParkedEvents(deps);
  const life = new RoomLife({ ...deps, moves });
  const deliveries = new Deliveries({ ...deps, taps });
  const intake = new Intake({ ...deps, life, deliveries, parked });
  return { ...deps, taps, moves, parked, life, deliveries, intake };
}
