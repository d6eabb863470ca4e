import { MINUTE, SECOND } from "../../../base/time/clock.ts";
import { isOutage } from "../../client/homeserver-error.ts";
import { CLOCK_SKEW, fetchTimeline } from "../../client/room-calls.ts";
import type { Session } from "../../client/session.ts";
import { SessionStore } from "../../client/session-store.ts";
import { editedBy, isState, serverOf, type WireEvent } from "../../client/wire-event.ts";
import type { Records } from "../../records.ts";
import type { Decrypter } from "../decrypt.ts";
import type { TimelineArrival } from "../dispatch.ts";
import { SPACING } from "../seen-events.ts";
import type { RemoteTimeline } from "./remote-timelines.ts";

const AT_ONCE = 8;
const PAGE = "100";
/** How many missed events Synapse fetches by itself. With fewer than these, there was no gap. */
const FETCHED_UNASKED = 10;
/** The homeserver may fetch in the background, or fail to, and its answer does not say so. */
const LOOK_AGAIN_AFTER = [5 * SECOND, 30 * SECOND, 3 * MINUTE];
const RETRY_AFTER = 10 * SECOND;

/**
 * After a gap in federation, a homeserver fetches only the newest of the events that it missed. It fetches the rest
 * when a client pages backwards, and never syncs or pushes them. So the bot pages back after each remote event.
 */
export class FederationBackfill {
  readonly #running = new Map<string, Promise<void>>();

  constructor(private readonly parts: Records & { session: Session; decrypter: Decrypter }) {}

  /** Works in the background, because a page can wait for a server that hangs. */
  runDue(): void {
    const { remoteTimelines, log } = this.parts;
    for (const timeline of remoteTimelines.due(2 * AT_ONCE)) {
      const key = `${timeline.room} ${timeline.server}`;
      if (this.#running.has(key) || this.#running.size >= AT_ONCE) continue;
      const running = this.#check(timeline)
        .catch((error) => log.error({ err: error }, "A search for missed events could not be recorded"))
        .finally(() => this.#running.delete(key));
      this.#running.set(key, running);
    }
  }

  async idle(): Promise<void> {
    await Promise.all(this.#running.values());
  }

  async #check(timeline: RemoteTimeline): Promise<void> {
    const { remoteTimelines, log } = this.parts;
    const { room, rounds } = timeline;
    try {
      if ((await this.#recover(timeline)) < FETCHED_UNASKED) return remoteTimelines.markChecked(timeline);
    } catch (error) {
      if (isOutage(error)) return remoteTimelines.checkAgain(timeline, rounds, RETRY_AFTER);
      log.warn({ room, err: error }, "A room could not be searched for events that its homeserver missed");
    }
    const wait = LOOK_AGAIN_AFTER[rounds];
    if (wait === undefined) remoteTimelines.markChecked(timeline);
    else remoteTimelines.checkAgain(timeline, rounds + 1, wait);
  }

  /** Hands over the events that the bot has not seen. Resolves to how many there are since the check, seen or not. */
  async #recover(timeline: RemoteTimeline): Promise<number> {
    const { dispatcher, decrypter, rooms } = this.parts;
    const { room, first_position } = timeline;
    if (!rooms.isJoined(room)) return 0;
    const events = await this.#sinceCheck(timeline);
    // Once their ids are forgotten, events that were handled would look as if they had been missed.
    if (!dispatcher.seen.remembers(first_position)) return 0;
    const arrivals = this.#missedOf(events, timeline);
    if (arrivals.length > 0) await decrypter.take(arrivals);
    return events.length;
  }

  /** Each is placed just before the event that follows it, so that a newer rating still overrules an older. */
  #missedOf(events: WireEvent[], { room, first_position, rounds }: RemoteTimeline): TimelineArrival[] {
    const { seen } = this.parts.dispatcher;
    // Those after the newest one that was seen are on their way.
    const past = events.slice(0, events.findLastIndex(({ event_id }) => seen.has(event_id)) + 1);
    const missed = new Set<string>(past.map(({ event_id }) => event_id).filter((id) => !seen.has(id)));
    if (missed.size === 0 && rounds === 0) return [];
    const positions = seen.positionsFrom(first_position);
    const isLaterThan = (position: number, id: string | undefined): boolean =>
      id !== undefined && (missed.has(id) || (positions.get(id) ?? 0) > position);
    const arrivals: TimelineArrival[] = [];
    let next = Number.POSITIVE_INFINITY;
    for (const event of past.toReversed()) {
      const position = positions.get(event.event_id);
      next = Math.min(next - 1, position ?? next);
      if (isState(event) || !Number.isFinite(next)) continue;
      if (missed.has(event.event_id)) arrivals.push({ room, event, live: true, belongsAt: next });
      // An edit that came before its message meant nothing then. It may have come during an earlier round.
      else if (position && isLaterThan(position, editedBy(event)))
        arrivals.push({ room, event, live: true, position });
    }
    return arrivals.reverse();
  }

  /** Oldest first. A server's events form a chain, so all that were missed come after its last checked one. */
  async #sinceCheck(timeline: RemoteTimeline): Promise<WireEvent[]> {
    const { session, rooms } = this.parts;
    const { room, server, checked_id } = timeline;
    const earliest = this.#earliest(timeline);
    // Synapse notices a gap by the events' depths, which the bot's own messages of that time would fill.
    const filter = JSON.stringify({ not_senders: [rooms.botId] });
    const events: WireEvent[] = [];
    let read = 0;
    for await (const { chunk } of fetchTimeline(session, room, { dir: "b", limit: PAGE, filter })) {
      const end = chunk.findIndex(
        (event) => event.event_id === checked_id || event.origin_server_ts < earliest,
      );
      events.push(
        ...chunk.slice(0, end < 0 ? undefined : end).filter(({ sender }) => serverOf(sender) === server),
      );
      read += chunk.length;
      if (end >= 0 || read + Number(PAGE) >= SPACING) break;
    }
    return events.reverse();
  }

  /** Where to stop if the checked event does not turn up, or there is none. No command from before the join runs. */
  #earliest({ room, checked_at }: RemoteTimeline): number {
    const { db, rooms } = this.parts;
    return Math.max(
      rooms.state.member(room, rooms.botId)?.since ?? 0,
      Number(new SessionStore(db).get("remote_timelines_since")),
      (checked_at ?? 0) - CLOCK_SKEW,
    );
  }
}
