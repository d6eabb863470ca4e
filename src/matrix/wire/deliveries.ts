import type { EventId, RoomId } from "../../base/ids.ts";
import type { Log } from "../../base/log.ts";
import type { Db } from "../../db/db.ts";
import type { EventHandler } from "../events.ts";
import type { Outbox } from "../outbox.ts";
import { isolate } from "./isolate.ts";
import type { Marker } from "./marker.ts";
import type { TapTargets } from "./tap-targets.ts";

interface Dependencies {
  db: Db;
  log: Log;
  outbox: Outbox;
  taps: TapTargets;
  handle: EventHandler;
}

/** Ends a message's time in the outbox, and tells features once. Call it inside a transaction. */
export class Deliveries {
  constructor(private readonly deps: Dependencies) {}

  /** The homeserver's answer and the bot's own echo both bring this news, in either order. */
  confirm({ txn, page, last }: Marker, room: RoomId, id: EventId): void {
    const { outbox, taps, handle } = this.deps;
    const queued = outbox.byTxn(txn);
    if (!queued || page !== queued.pagesSent) return;
    if (last) outbox.remove(queued.id);
    else outbox.setPagesSent(queued.id, page + 1);
    if (page > 0) return;
    const { ref, tapTargets = [] } = queued.message;
    taps.add(room, id, tapTargets);
    if (ref) isolate(this.deps, () => handle({ kind: "delivered", ref, room, id }));
  }

  fail(id: number, cause: string, expired = false): void {
    const { outbox, log, handle } = this.deps;
    const queued = outbox.byId(id);
    if (!queued) return;
    outbox.remove(id);
    const { ref, to } = queued.message;
    log.warn({ ref, to, cause }, "A message will not be sent");
    // Once its first page is out, it counts as delivered.
    if (ref && queued.pagesSent === 0) {
      isolate(this.deps, () => handle({ kind: "failed", ref, to, cause, expired }));
    }
  }

  expire(id: number): void {
    this.fail(id, "it expired before it could be sent", true);
  }
}
