import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Homeserver } from "./homeserver.ts";
import { until } from "./until.ts";

/** With `lost-answer` the homeserver carries the request out, and the connection breaks before it answers. */
export type Fault = 429 | 502 | "reset" | "lost-answer";

interface Rule {
  match: RegExp;
  fault: Fault;
  times: number;
}

/** Stands in front of a real homeserver and injects faults. Requests are matched as `PUT /_matrix/…`. */
export class FaultProxy {
  url = "";
  /** Every request so far, and the fault that it met. */
  readonly requests: { line: string; fault?: Fault }[] = [];
  #rules: Rule[] = [];
  #held: { match: RegExp; released: Promise<void> } | undefined;
  readonly #server = createServer((incoming, response) => this.#handle(incoming, response));

  private constructor(readonly target: Homeserver) {}

  static async start(target: Homeserver): Promise<FaultProxy> {
    const proxy = new FaultProxy(target);
    await once(proxy.#server.listen(0, "127.0.0.1"), "listening");
    proxy.url = `http://127.0.0.1:${(proxy.#server.address() as AddressInfo).port}`;
    return proxy;
  }

  /** The next `times` matching requests meet the fault. `Infinity` lasts until `heal`. */
  inject(match: RegExp, fault: Fault, times = 1): void {
    this.#rules.push({ match, fault, times });
  }

  /** Matching requests wait until the returned function is called. */
  hold(match: RegExp): () => void {
    let release = (): void => {};
    this.#held = { match, released: new Promise((resolve) => (release = resolve)) };
    return release;
  }

  heal(): void {
    this.#rules = [];
  }

  /** How many requests have met a fault. */
  get faults(): number {
    return this.requests.filter(({ fault }) => fault).length;
  }

  /** Resolves once a matching request that arrives from now on has met a fault. */
  async nextFault(match: RegExp): Promise<void> {
    const from = this.requests.length;
    await until(`a fault on ${match}`, () =>
      this.requests.slice(from).some(({ line, fault }) => fault && match.test(line)),
    );
  }

  async close(): Promise<void> {
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
  }

  async #handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const line = `${incoming.method} ${incoming.url}`;
    const rule = this.#rules.find(({ match, times }) => times > 0 && match.test(line));
    if (rule) rule.times--;
    const fault = rule?.fault;
    this.requests.push({ line, fault });
    if (this.#held?.match.test(line)) await this.#held.released;
    if (fault === "reset") incoming.socket.resetAndDestroy();
    else if (fault === 502)
      response.writeHead(502, { "content-type": "text/html" }).end("<h1>Bad Gateway</h1>");
    else if (fault === 429) {
      response.writeHead(429, { "content-type": "application/json", "retry-after": "1" });
      response.end(
        JSON.stringify({ errcode: "M_LIMIT_EXCEEDED", error: "Too Many Requests", retry_after_ms: 1000 }),
      );
    } else this.#forward(incoming, response, fault === "lost-answer");
  }

  #forward(incoming: IncomingMessage, response: ServerResponse, loseAnswer: boolean): void {
    const { method, headers, url: path } = incoming;
    const upstream = request(this.target.url, { method, headers, path }, (answer) => {
      if (loseAnswer) response.destroy();
      else
        answer
          .on("error", () => response.destroy())
          .pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    upstream.on("error", () => response.destroy());
    response.on("close", () => upstream.destroy());
    incoming.pipe(upstream);
  }
}
