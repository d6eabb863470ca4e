import { LRUCache } from "lru-cache";
import { HOUR, MINUTE } from "../../src/base/time/clock.ts";
import type { NudgeRequest } from "../../src/client/types.ts";
import type { TurnContext } from "./host.ts";

const MAX_TURNS = 1000;

/** OpenClaw sends a turn's message within moments. */
const MESSAGE_LIFETIME = 5 * MINUTE;

/** What OpenClaw takes out of a model's text before it sends it. */
const CONTROL_TAGS = /^\s*MEDIA:.*$|\[\[[^\]\n]{1,200}\]\]|HEARTBEAT_OK/gm;

export type Estimates = Partial<
  Pick<NudgeRequest, "action_class" | "benefit_band" | "cost_tokens" | "urgency" | "note">
>;

export interface Turn extends TurnContext {
  /** The agent began it by itself, and answers nobody. */
  isProactive: boolean;
  steps: string[];
  /** What the model said of this turn's message. */
  estimates: Estimates;
  /** The cursors of the replies that are in its prompt. */
  replies: number[];
}

/** The turns that are under way, and what they have said. */
export class Turns {
  /** A turn that breaks off may never report its end. */
  readonly #running = new LRUCache<string, Turn>({ max: MAX_TURNS, ttl: HOUR, updateAgeOnGet: true });
  readonly #said = new LRUCache<string, Turn>({ max: MAX_TURNS, ttl: MESSAGE_LIFETIME });
  /** The names of the cron jobs, by their ids. */
  readonly jobs = new LRUCache<string, string>({ max: MAX_TURNS });
  /** How full each session's context is, from 0 to 1. */
  readonly contextUsed = new LRUCache<string, number>({ max: MAX_TURNS });

  start(context: TurnContext, replies: number[]): void {
    const { runId = "", jobId, agentId, sessionKey, workspaceDir, trigger } = context;
    const isProactive = (trigger === "cron" || trigger === "heartbeat") && replies.length === 0;
    const fresh = { runId, jobId, agentId, sessionKey, workspaceDir, trigger, steps: [], estimates: {} };
    // OpenClaw builds the prompt again when it retries a turn.
    this.#running.set(runId, { ...fresh, ...this.#running.get(runId), isProactive, replies });
  }

  /** A tool's context may name only its session. */
  of({ runId, sessionKey }: TurnContext): Turn | undefined {
    return runId ? this.#running.get(runId) : this.#running.find((turn) => turn.sessionKey === sessionKey);
  }

  isReading(cursor: number): boolean {
    return [...this.#running.values()].some(({ replies }) => replies.includes(cursor));
  }

  end({ runId = "" }: TurnContext): Turn | undefined {
    const turn = this.#running.get(runId);
    this.#running.delete(runId);
    return turn;
  }

  /** An outgoing message names no turn, so its text is the only link. The last turn to say it owns it. */
  noteText(turn: Turn, text: string): void {
    this.#said.set(gist(text), turn);
  }

  /** The turn that said this. OpenClaw may put words before it: its `responsePrefix`, or a note on the first heartbeat. */
  thatSaid(content: string): Turn | undefined {
    const sent = gist(content);
    const endings = [...this.#said.keys()].filter((said) => sent === said || sent.endsWith(` ${said}`));
    const [longest] = endings.sort((a, b) => b.length - a.length);
    return longest === undefined ? undefined : this.#said.get(longest);
  }
}

function gist(text: string): string {
  return text.replace(CONTROL_TAGS, "").replace(/\s+/g, " ").trim();
}
