import { LRUCache } from "lru-cache";
import { type Clock, MINUTE, SECOND } from "../../base/time/clock.ts";
import type { Config } from "../../config/schema.ts";
import type { Feature } from "../../feature.ts";
import type { Jobs } from "../../jobs/jobs.ts";
import type { JobKind } from "../../jobs/scheduler.ts";
import type { Outbox } from "../../matrix/send/outbox.ts";
import type { Address } from "../../matrix/send/outgoing.ts";
import type { Messages } from "../../messages/messages.ts";
import type { Entry } from "../deliveries/delivery.ts";
import type { Nudge } from "../nudge.ts";
import { asksForResponse } from "../response.ts";

const FOLD_JOB = "fold";
const MAX_WAITING_SINGLY = 3;
const MAX_OF_A_CLASS_A_MINUTE = 5;
/** Putting a larger fold together would stall everything else. */
const MAX_GATHERED = 2000;
/** How long a fold gathers more. The first two leave room for one wait on the homeserver's rate limit. */
const GATHER = { flood: 24 * SECOND, urgentFlood: 4 * SECOND, queue: SECOND };

/** Whether a nudge may share a message with others. */
export function canFold(nudge: Nudge): boolean {
  return nudge.kind !== "reminder" && !nudge.files?.length && !asksForResponse(nudge);
}

interface Parts {
  clock: Clock;
  config: Pick<Config, "gate">;
  jobs: Jobs;
  outbox: Outbox;
  messages: Messages;
}

/** Gathers a sender's flood for one room into one message, which joins the send queue a little later. */
export class Folding implements Feature {
  readonly jobs: Record<string, JobKind> = {
    [FOLD_JOB]: {
      run: ({ subject, owner }) => this.#release(Number(subject), owner as Address["priority"]),
      replan: ({ subject, owner }, now) => this.parts.jobs.schedule(FOLD_JOB, subject, now, owner),
    },
  };
  /** For each room and class, when its last few nudges came. After a restart, a flood starts with single ones again. */
  readonly #recent = new LRUCache<string, number[]>({ max: 10_000 });
  readonly #lastFold = new LRUCache<string, number>({ max: 10_000 });

  constructor(private readonly parts: Parts) {}

  /** False if the nudge should go out on its own. */
  gather(address: Required<Address>, { nudge, delivery }: Entry): boolean {
    const { config, messages, outbox } = this.parts;
    if (!config.gate.fold || !canFold(nudge)) return false;
    const stream = `${address.to} ${nudge.action_class}`;
    const isFlood = this.#isFlood(stream);
    // A flood that kept joining the rest of an earlier fold would never be gathered, and would fill the room.
    const known = messages.unsentFold(address.to, address.source, !isFlood || address.priority === "urgent");
    const open = known && known.size < MAX_GATHERED && !messages.isFrozen(known.id) ? known : undefined;
    const wouldOvertake = open !== undefined && open.id === this.#lastFold.get(stream);
    if (!isFlood && !wouldOvertake && !outbox.hasReserved(address.to, MAX_WAITING_SINGLY)) return false;
    const id = open?.id ?? messages.record({ kind: "fold", recipient: address.to, source: address.source });
    this.#lastFold.set(stream, id);
    const size = (open?.size ?? 0) + 1;
    messages.update(id, { size });
    messages.addItems(id, [{ number: size, delivery: delivery.id, revision: nudge.revision }]);
    const isUrgent = address.priority === "urgent";
    if (!open || isUrgent || !isFlood)
      this.#hurry(id, address, isFlood ? GATHER[isUrgent ? "urgentFlood" : "flood"] : GATHER.queue);
    return true;
  }

  #isFlood(name: string): boolean {
    const now = this.parts.clock();
    const times = this.#recent.get(name) ?? [];
    const [oldest = 0] = times;
    this.#recent.set(name, [...times, now].slice(-MAX_OF_A_CLASS_A_MINUTE));
    return times.length === MAX_OF_A_CLASS_A_MINUTE && oldest > now - MINUTE && oldest <= now;
  }

  /** The fold leaves within `delay`, and with the priority of its most urgent nudge. Its job's owner holds that. */
  #hurry(id: number, address: Address, delay: number): void {
    const { jobs, outbox, clock } = this.parts;
    if (outbox.progressOf(id)) {
      outbox.raise(address, id);
      return;
    }
    const job = jobs.find(FOLD_JOB, String(id));
    const at = Math.min(job?.dueAt ?? Number.POSITIVE_INFINITY, clock() + delay);
    const priority = job?.owner === "urgent" ? job.owner : address.priority;
    if (at !== job?.dueAt || priority !== job.owner) jobs.schedule(FOLD_JOB, String(id), at, priority);
  }

  #release(id: number, priority: Address["priority"]): void {
    const { messages, outbox } = this.parts;
    const fold = messages.byId(id);
    if (fold?.recipient) outbox.reserve({ to: fold.recipient, priority, source: fold.source ?? "" }, id);
  }
}
