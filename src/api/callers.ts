import type { FastifyInstance, FastifyReply } from "fastify";
import type { Caller } from "./operation.ts";

const SWEEP_MS = 20;
const GRACE_MS = 2000;

/** Makes the `Caller` of each request, and sees to it that no caller holds up a shutdown. */
export class Callers {
  readonly #waiting = new Set<AbortController>();
  #stopping = false;

  constructor(app: FastifyInstance) {
    app.addHook("preClose", (done) => {
      this.#stopping = true;
      for (const controller of this.#waiting) controller.abort();
      // Node closes only the connections that are idle now, and not those that are still being answered.
      const sweep = setInterval(() => app.server.closeIdleConnections(), SWEEP_MS).unref();
      const deadline = setTimeout(() => app.server.closeAllConnections(), GRACE_MS).unref();
      app.server.once("close", () => {
        clearInterval(sweep);
        clearTimeout(deadline);
      });
      done();
    });
  }

  of(reply: FastifyReply): Caller {
    return { token: reply.request.token, signal: () => this.#signal(reply) };
  }

  #signal({ raw: response }: FastifyReply): AbortSignal {
    if (this.#stopping || response.destroyed) return AbortSignal.abort();
    const controller = new AbortController();
    this.#waiting.add(controller);
    response.once("close", () => {
      this.#waiting.delete(controller);
      controller.abort();
    });
    return controller.signal;
  }
}
