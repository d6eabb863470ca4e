import type { EventId, RoomId } from "../../base/ids.ts";
import type { Log } from "../../base/log.ts";
import type { Db } from "../../db/db.ts";
import { isolate } from "../../db/isolate.ts";
import type { EventHandler } from "../events.ts";
import type { Marker } from "./marker.ts";
import type { Outbox } from "./outbox.ts";
import type { TapTargets } from "./tap-targets.ts";

interface Parts {
  db: Db;
  log: Log;
  outbox: Outbox;
  taps: TapTargets;
  handle: EventHandler;
}

/** Ends a message's time in the outbox, and tells features once. Call it inside a transaction. */
export class SendResults {
  constructor(private readonly parts: Parts) {}

  /** The homeserver's answer and the bot's own echo both bring this news, in either order. */
  confirm({ txn, page, last }: Marker, room: RoomId, id: EventId): void {
    const { outbox, taps, handle } = this.parts;
    const queued = outbox.byTxn(txn);
    if (!queued || page !== queued.pagesSent) return;
    if (last) outbox.remove(queued.id);
    else outbox.setPagesSent(queued.id, page + 1);
    if (page > 0) return;
    const { messageId, content } = queued;
    taps.add(room, id, content?.tapTargets ?? []);
    if (messageId) isolate(this.parts, () => handle({ kind: "delivered", messageId, room, id }));
  }

  fail(id: number, cause: string): void {
    const { outbox, log, handle } = this.parts;
    const queued = outbox.byId(id);
    if (!queued) return;
    outbox.remove(id);
    const { messageId, to } = queued;
    log.warn({ messageId, to, cause }, "A message will not be sent");
    // Once its first page is out, it counts as delivered.
    if (messageId && queued.pagesSent === 0)
      isolate(this.parts, () => handle({ kind: "failed", messageId, cause }));
  }
}
