import { type Clock, DAY } from "../base/clock.ts";
import { isUserId, type RoomId } from "../base/ids.ts";
import { escapeMarkdown } from "../base/text.ts";
import type { Config } from "../config/schema.ts";
import type { Delivered, Failed, MatrixEvent } from "../matrix/events.ts";
import type { Outbox } from "../matrix/outbox.ts";
import type { Rooms } from "../matrix/rooms.ts";
import type { Digests } from "./digests.ts";
import { editOf, isUrgent } from "./message.ts";
import type { Notices } from "./notices.ts";
import { dropped, type Nudge, SNOOZE, TEXT_LIFETIME } from "./nudge.ts";
import type { NudgeStore } from "./store.ts";

const BATCH = 1000;

interface Parts {
  clock: Clock;
  config: Config;
  store: NudgeStore;
  rooms: Rooms;
  outbox: Outbox;
  digests: Digests;
  notices: Notices;
}

/** A nudge's life once it has left for the homeserver: delivered or failed, seen, ignored, erased. */
export class Delivery {
  constructor(private readonly parts: Parts) {}

  handle(event: MatrixEvent): void {
    const { store } = this.parts;
    switch (event.kind) {
      case "delivered":
        this.#delivered(event);
        break;
      case "failed":
        for (const nudge of this.#carriedBy(event.ref)) this.#failed(nudge, event);
        break;
      case "member-joined":
        for (const nudge of store.unseenIn(event.room)) {
          if (this.#canSee(nudge, event.room)) store.update(nudge, this.arrival(nudge, event.room));
        }
        break;
      case "unreadable":
        this.#reportUnreadable(event.room);
        break;
      case "upgraded":
        store.moveRoom(event.from, event.to, BATCH);
        break;
    }
  }

  /** The state of a nudge that is now in `room`. Silence counts only from when its recipient could see it. */
  arrival(
    nudge: Pick<Nudge, "recipient" | "digest" | "source">,
    room: RoomId,
  ): Pick<Nudge, "state" | "review_at"> {
    const now = this.parts.clock();
    if (!this.#canSee(nudge, room)) return { state: "unseen", review_at: now + DAY };
    const awaitsNoAnswer = nudge.digest !== null || nudge.source === SNOOZE;
    if (awaitsNoAnswer) return { state: "closed", review_at: now + TEXT_LIFETIME };
    return { state: "open", review_at: now + this.parts.config.feedback.ignore_after };
  }

  runDue(): void {
    const { store, clock } = this.parts;
    const now = clock();
    for (const nudge of store.toReview(now, BATCH)) store.update(nudge, this.#review(nudge, now));
    const upgrade = store.unfinishedUpgrade();
    if (upgrade) store.moveRoom(upgrade.from, upgrade.to, BATCH);
  }

  #carriedBy(ref: string): Nudge[] {
    const [kind, id = ""] = ref.split(":");
    if (kind === "digest") return this.parts.store.inDigest(Number(id));
    const nudge = kind === "nudge" && this.parts.store.byId(id);
    return nudge ? [nudge] : [];
  }

  #delivered({ ref, room, id }: Delivered): void {
    const { store, digests, outbox, rooms, clock } = this.parts;
    const nudges = this.#carriedBy(ref);
    const digest = nudges[0]?.digest;
    if (digest) digests.delivered(digest, room, id);
    for (const nudge of nudges) {
      const message = digest ? {} : { event_id: id, sent_at: clock(), shown_at: clock() };
      const changes = { room_id: room, ...message, ...this.arrival(nudge, room) };
      store.update(nudge, changes);
      const edit = nudge.stale && nudge.text && editOf(rooms, { ...nudge, ...changes }, nudge.text);
      if (edit) outbox.enqueue(edit);
    }
  }

  #failed(nudge: Nudge, { cause, expired }: Failed): void {
    const { store, clock } = this.parts;
    if (expired) {
      const reason = "It expired before the homeserver took it.";
      store.update(nudge, { ...dropped(clock(), reason), decision: "suppress" });
    } else {
      store.update(nudge, dropped(clock(), `It could not be delivered: ${cause}.`));
      this.#report(nudge, `could not be delivered: ${escapeMarkdown(cause)}`);
    }
  }

  #canSee({ recipient }: Pick<Nudge, "recipient">, room: RoomId): boolean {
    const { rooms } = this.parts;
    return recipient && isUserId(recipient) ? rooms.hasJoined(room, recipient) : rooms.anyoneJoined(room);
  }

  #review(nudge: Nudge, now: number): Partial<Nudge> {
    if (nudge.state === "unseen") return this.#reviewUnseen(nudge, now);
    if (nudge.state === "open") {
      const silence = nudge.outcome === "pending" && {
        outcome: "ignored" as const,
        settled_at: nudge.review_at,
      };
      return { state: "closed", review_at: (nudge.settled_at ?? now) + TEXT_LIFETIME, ...silence };
    }
    const eraseAt = (nudge.settled_at ?? nudge.created_at) + TEXT_LIFETIME;
    if (eraseAt > now) return { review_at: eraseAt };
    return { state: "erased", review_at: null, text: null, note: null, reply_text: null };
  }

  #reviewUnseen(nudge: Nudge, now: number): Partial<Nudge> {
    if (nudge.reported) return dropped(now, "Its recipient never joined the room.");
    this.#report(nudge, "has waited a day, and the invite is still unanswered");
    return { reported: 1, review_at: now + TEXT_LIFETIME };
  }

  #reportUnreadable(room: RoomId): void {
    const { rooms, notices } = this.parts;
    const who = escapeMarkdown(rooms.soleMember(room) ?? `everyone in ${rooms.name(room)}`);
    notices.tellAdmins(
      `My encrypted messages are unreadable to ${who}, who has no device with encryption. ` +
        "They can read later ones if they log in with such a client, or if you send their nudges to an unencrypted room.",
    );
  }

  /** Names the nudge but quotes none of it: its text is for its recipient. */
  #report(nudge: Nudge, trouble: string): void {
    const { rooms, notices } = this.parts;
    const { target } = nudge;
    if (!target) return;
    const to = escapeMarkdown(isUserId(target) ? target : rooms.name(target));
    const urgent = isUrgent(nudge);
    const what = `${urgent ? "The urgent" : "The"} **${escapeMarkdown(nudge.action_class)}** nudge \`${nudge.id}\``;
    notices.tellAdmins(`${what} to ${to} ${trouble}.`, { urgent });
  }
}
