import type { Clock } from "../base/clock.ts";
import { formatMoment } from "../base/local-time.ts";
import { type Candidate, DEFAULT_BENEFIT, DEFAULT_URGENCY, type Judgement } from "../gate/candidate.ts";
import type { Gate } from "../gate/gate.ts";
import type { Preferences } from "../gate/preferences.ts";
import type { Outbox } from "../matrix/outbox.ts";
import type { Destination } from "./draft.ts";
import { messageOf } from "./message.ts";
import { dropped, type Nudge, type Waiting } from "./nudge.ts";

/** What the gate needs of a nudge, stored or not. */
export type Routable = Destination &
  Pick<
    Waiting,
    "kind" | "action_class" | "urgency" | "benefit_band" | "cost_tokens" | "send_at" | "expires_at"
  > &
  Partial<Pick<Waiting, "state">>;

/** The columns that put a nudge on its way. */
type Route = Pick<Nudge, "state" | "decision" | "reason" | "outcome"> & Partial<Nudge>;

/** Asks the gate about a nudge, and turns the answer into the nudge's next state. */
export class Router {
  constructor(
    private readonly parts: { clock: Clock; gate: Gate; preferences: Preferences; outbox: Outbox },
  ) {}

  /** Where the nudge would go now. Changes nothing. */
  preview(nudge: Routable): Route {
    const now = this.parts.clock();
    return (
      this.#scheduled(nudge, now) ?? this.#route(nudge, this.parts.gate.judge(candidateOf(nudge), now), now)
    );
  }

  /** Where the nudge goes now. The gate counts it, so the caller must store the route. */
  decide(nudge: Routable): Route {
    const { clock, gate } = this.parts;
    const now = clock();
    const scheduled = this.#scheduled(nudge, now);
    if (scheduled) return scheduled;
    const candidate = candidateOf(nudge);
    const judgement = gate.judge(candidate, now);
    gate.record(candidate, judgement, now);
    return this.#route(nudge, judgement, now);
  }

  toDigest(nudge: Routable, reason: string): Route {
    return this.#route(nudge, { decision: "digest", reason }, this.parts.clock());
  }

  send(nudge: Waiting): void {
    this.parts.outbox.enqueue(messageOf(nudge, this.#zoneOf(nudge), this.parts.clock()));
  }

  #scheduled(nudge: Routable, now: number): Route | undefined {
    if (nudge.state || nudge.send_at === null || nudge.send_at <= now) return undefined;
    const reason = `It is scheduled for ${formatMoment(nudge.send_at, this.#zoneOf(nudge), now)}.`;
    return { state: "scheduled", decision: "defer", reason, outcome: "pending", due_at: nudge.send_at };
  }

  #route(nudge: Routable, { decision, reason, until, ruleId }: Judgement, now: number): Route {
    const judged = { decision, reason, rule_id: ruleId ?? null };
    switch (decision) {
      case "send":
        return { ...judged, state: "queued", outcome: "pending", due_at: null };
      case "defer":
        return { ...judged, state: "deferred", outcome: "pending", due_at: until };
      case "digest": {
        const due_at = this.parts.preferences.nextDigest(nudge.recipient, nudge.room_id ?? undefined, now);
        return { ...judged, state: "held", outcome: "not_sent", due_at };
      }
      case "suppress":
        return { ...judged, ...dropped(now, reason) };
    }
  }

  #zoneOf({ recipient, room_id }: Destination): string {
    return this.parts.preferences.zone(recipient, room_id ?? undefined);
  }
}

function candidateOf(nudge: Routable): Candidate {
  return {
    recipient: nudge.recipient,
    room: nudge.room_id ?? undefined,
    actionClass: nudge.action_class,
    kind: nudge.kind,
    urgency: nudge.urgency ?? DEFAULT_URGENCY,
    benefitBand: nudge.benefit_band ?? DEFAULT_BENEFIT,
    costTokens: nudge.cost_tokens ?? 0,
    expiresAt: nudge.expires_at ?? undefined,
    deferred: nudge.state === "deferred",
  };
}
