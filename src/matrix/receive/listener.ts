import { hash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { z } from "zod";
import type { Log } from "../../base/log.ts";
import { Refusal } from "../../base/refusal.ts";
import type { Registration } from "../../config/registration.ts";
import { type WireEvent, wireEvents } from "../client/wire-event.ts";

/** Synapse sends up to 100 events of 64 KiB, each with its previous content. */
const MAX_BODY_BYTES = 20 * 2 ** 20;

const transaction = z.object({ events: wireEvents });

type Answer = [status: number, body: object];

function failure(status: number, errcode: string, error: string): Answer {
  return [status, { errcode, error }];
}

function digest(token: string): Buffer {
  return hash("sha256", token, "buffer");
}

interface Parts {
  log: Log;
  registration: Registration;
  /** Resolves once the transaction is durable. */
  receive: (events: WireEvent[]) => Promise<void>;
}

/** The HTTP server to which the homeserver pushes an appservice's events. */
export class Listener {
  readonly #server: Server;
  readonly #token: Buffer;

  constructor(private readonly parts: Parts) {
    this.#token = digest(parts.registration.hsToken);
    // Longer than Synapse keeps an idle connection, so that it never writes to one that is closing.
    this.#server = createServer({ keepAliveTimeout: 150_000 }, (request, response) => {
      void this.#serve(request, response);
    });
  }

  async listen(): Promise<void> {
    const { host, port } = this.parts.registration;
    try {
      await once(this.#server.listen(port, host), "listening");
    } catch (error) {
      throw new Refusal(
        "unavailable",
        `Cannot listen for the homeserver on port ${port} (${(error as NodeJS.ErrnoException).code}). Free the port, or change the registration's url.`,
      );
    }
  }

  /** The homeserver sends an unacknowledged transaction again. */
  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [status, body] = await this.#answer(request).catch((error) => {
      this.parts.log.warn({ err: error }, "A transaction was not stored. The homeserver will send it again");
      return failure(503, "M_UNKNOWN", "The transaction was not stored");
    });
    response.statusCode = status;
    response.setHeader("content-type", "application/json").end(JSON.stringify(body));
  }

  async #answer(request: IncomingMessage): Promise<Answer> {
    const [path = ""] = (request.url ?? "").split("?");
    const token = request.headers.authorization?.slice("Bearer ".length);
    if (!timingSafeEqual(digest(token ?? ""), this.#token))
      return failure(403, "M_FORBIDDEN", "Wrong hs_token");
    // The id is ignored, because Synapse on SQLite uses the same ones again after a restart.
    if (/\/transactions\/[^/]+$/.test(path)) {
      return request.method === "PUT" ? this.#transact(request) : failure(405, "M_UNRECOGNIZED", "Use PUT");
    }
    if (path.endsWith("/_matrix/app/v1/ping")) return [200, {}];
    if (/\/(users|rooms)\/[^/]+$/.test(path)) return failure(404, "M_NOT_FOUND", "No such user or room");
    return failure(404, "M_UNRECOGNIZED", "No such endpoint");
  }

  async #transact(request: IncomingMessage): Promise<Answer> {
    const bytes = await readBody(request);
    if (!bytes) return failure(413, "M_TOO_LARGE", `A transaction may have ${MAX_BODY_BYTES} bytes`);
    let body: unknown;
    try {
      body = JSON.parse(bytes.toString());
    } catch {
      return failure(400, "M_NOT_JSON", "The body is not JSON");
    }
    const events = transaction.safeParse(body).data?.events;
    if (!events) return failure(400, "M_BAD_JSON", "The body has no list of events");
    await this.parts.receive(events);
    return [200, {}];
  }
}

/** Undefined as soon as it is too large. The rest is then read and dropped, so that the answer gets through. */
function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) resolve(undefined);
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(Buffer.concat(chunks))).on("error", reject);
  });
}
