import { Refusal, type RefusalCode } from "../base/refusal.ts";
import { waitForAnswer } from "./answer.ts";
import { type Answer, exchange } from "./http.ts";
import type {
  CallOptions,
  ClassStats,
  Nudge,
  NudgeEvent,
  NudgeRequest,
  Prompt,
  PromptRequest,
  Turn,
} from "./types.ts";

const READ_OF_A_TASK = 10_000;
const MAX_TOOLS = 1000;

const REFUSALS: Record<number, RefusalCode> = {
  401: "unauthorized",
  403: "forbidden",
  404: "not_found",
  409: "conflict",
  413: "too_large",
};

interface RequestOptions extends CallOptions {
  method?: string;
  headers?: Record<string, string>;
}

/** The running bot's HTTP API. Every failure is a `Refusal`; its code is `unavailable` if a later try may work. */
export class Client {
  readonly url: string;
  readonly #token: string;

  constructor({ url, token }: { url: string; token: string }) {
    this.url = url.replace(/\/$/, "");
    this.#token = token;
  }

  send(nudge: NudgeRequest, options?: CallOptions): Promise<Nudge> {
    return this.call("/v1/nudges", nudge, options);
  }

  /** With `wait`, in seconds, it resolves as soon as the person has responded. */
  get(id: string, { wait, ...options }: CallOptions & { wait?: number } = {}): Promise<Nudge> {
    return this.call(withQuery(`/v1/nudges/${encodeURIComponent(id)}`, { wait }), undefined, options);
  }

  /** Waits for a question's answer for as long as one can come. Null if the question ends without one. */
  async answer(id: string, options?: CallOptions): Promise<Nudge["answer"]> {
    return (await waitForAnswer((wait) => this.get(id, { ...options, wait }))).answer;
  }

  /** Cancels a nudge that waits, and removes one that was delivered. */
  async cancel(id: string, options?: CallOptions): Promise<void> {
    await this.call(`/v1/nudges/${encodeURIComponent(id)}`, undefined, { ...options, method: "DELETE" });
  }

  /** What has happened to this token's nudges since the cursor `after`, oldest first. */
  events({ after, wait, ...options }: CallOptions & { after?: number; wait?: number } = {}): Promise<{
    events: NudgeEvent[];
    cursor: number;
  }> {
    return this.call(withQuery("/v1/events", { after, wait }), undefined, options);
  }

  /** The skills and rules for an agent's system prompt. */
  prompt(request: PromptRequest = {}, options?: CallOptions): Promise<Prompt> {
    return this.call("/v1/prompt", { ...request, task: request.task?.slice(0, READ_OF_A_TASK) }, options);
  }

  stats(filter: { recipient?: string; room?: string } = {}): Promise<{ stats: ClassStats[] }> {
    return this.call(withQuery("/v1/stats", filter));
  }

  /** Records the tools of one turn, from which the bot proposes rules. */
  async record(turn: Turn, options?: CallOptions): Promise<void> {
    await this.call("/v1/sequences", { ...turn, tools: turn.tools.slice(0, MAX_TOOLS) }, options);
  }

  /** Any other call: a GET, or with `body` a POST. */
  async call<Result = unknown>(
    path: string,
    body?: object,
    { method = body ? "POST" : "GET", signal, ...more }: RequestOptions = {},
  ): Promise<Result> {
    const headers = {
      authorization: `Bearer ${this.#token}`,
      ...more.headers,
      ...(body && { "content-type": "application/json" }),
    };
    const answer = await exchange(
      this.url + path,
      { method, headers, signal },
      body && JSON.stringify(body),
    ).catch(() => {
      const hint = "Start it with `nudgeloop run`, or set NUDGELOOP_URL to where it listens.";
      throw new Refusal("unavailable", `The bot does not answer at ${this.url}. ${hint}`);
    });
    const { status, json } = answer;
    if (status < 300 && (json !== undefined || status === 202 || status === 204)) return json as Result;
    throw this.#refusal(answer);
  }

  #refusal({ status, json }: Answer): Refusal {
    const given = (json as { error?: { message?: unknown } } | null | undefined)?.error?.message;
    const unexpected = `${this.url} gave an answer (HTTP ${status}) that is not nudgeloop's. Check the address.`;
    const code = REFUSALS[status] ?? (status >= 500 || status === 429 ? "unavailable" : "invalid");
    return new Refusal(code, typeof given === "string" ? given : unexpected);
  }
}

function withQuery(path: string, parameters: Record<string, string | number | undefined>): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
  return given.length > 0 ? `${path}?${query}` : path;
}
