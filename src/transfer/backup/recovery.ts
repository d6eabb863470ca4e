import type { Clock } from "../../base/clock.ts";
import type { Db } from "../../db/db.ts";
import type { Directives } from "../../directives/directives.ts";
import type { MatrixEvent, Recovered } from "../../matrix/events.ts";
import { RestorePoint } from "../../matrix/restore-point.ts";
import type { Rooms } from "../../matrix/rooms.ts";
import type { Delivery } from "../../nudges/delivery.ts";
import type { Digests } from "../../nudges/digests.ts";
import { NOTICES_REF, type Notices } from "../../nudges/notices.ts";
import type { Reminders } from "../../nudges/reminders.ts";
import type { NudgeStore } from "../../nudges/store.ts";
import type { Routines } from "../../skills/routines.ts";

const REASON = "It went out after the backup that the bot was restored from.";

interface Parts {
  db: Db;
  clock: Clock;
  rooms: Rooms;
  store: NudgeStore;
  delivery: Delivery;
  digests: Digests;
  notices: Notices;
  reminders: Reminders;
  routines: Routines;
  directives: Directives;
}

/** After a restore, ticks off the timed work that was still to do in the backup and has been done since. */
export class Recovery {
  readonly #point: RestorePoint;

  constructor(private readonly parts: Parts) {
    this.#point = new RestorePoint(parts);
  }

  /** Until the rooms have been read, anything that is due may have been sent. */
  isPending(): boolean {
    return this.#point.get() !== undefined;
  }

  handle(event: MatrixEvent): void {
    if (event.kind !== "recovered") return;
    const { ref, room, id, queuedAt } = event;
    const [kind, nudge = ""] = ref.split(":");
    if (kind === "nudge") this.#nudge(nudge, event);
    else if (kind === "digest") this.#digest(event);
    else if (ref === NOTICES_REF) this.parts.notices.skipUntil(queuedAt);
    else this.parts.directives.handle({ kind: "delivered", ref, room, id });
  }

  #nudge(nudgeId: string, event: Recovered): void {
    const { store, delivery } = this.parts;
    const { room, id, at } = event;
    const nudge = store.byId(nudgeId);
    if (!nudge) this.#skipSchedules(event);
    // One that is in the outbox is found by the sender.
    if (!nudge || nudge.due_at === null) return;
    store.update(nudge, {
      ...delivery.arrival(nudge, room),
      due_at: null,
      decision: "send",
      reason: REASON,
      outcome: "pending",
      room_id: room,
      event_id: id,
      sent_at: at,
      shown_at: at,
    });
  }

  #digest(event: Recovered): void {
    const { store, delivery, digests } = this.parts;
    const { room, id, items } = event;
    const nudges = items.map((item) => store.byId(item));
    if (nudges.includes(undefined)) this.#skipSchedules(event);
    let digest: number | undefined;
    for (const [index, nudge] of nudges.entries()) {
      if (!nudge || nudge.due_at === null) continue;
      digest ??= digests.create();
      store.update(nudge, {
        ...delivery.arrival({ ...nudge, digest }, room),
        due_at: null,
        decision: "digest",
        reason: REASON,
        outcome: "not_sent",
        room_id: room,
        digest,
        digest_item: index + 1,
      });
    }
    if (digest !== undefined) digests.delivered(digest, room, id);
  }

  /**
   * A reminder or a routine becomes a nudge only when it is due, so the backup cannot know that nudge's id.
   * But a person's DM gets its messages in order: when a newer nudge is there, so are those due before it.
   */
  #skipSchedules({ room, queuedAt }: Recovered): void {
    const { rooms, reminders, routines } = this.parts;
    const person = rooms.soleMember(room);
    if (!person) return;
    reminders.skipUntil(person, queuedAt);
    routines.skipUntil(person, queuedAt);
  }
}
