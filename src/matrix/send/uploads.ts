import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { RoomId } from "../../base/ids.ts";
import { PromiseQueue } from "../../base/promise-queue.ts";
import { Refusal } from "../../base/refusal.ts";
import { HOUR } from "../../base/time/clock.ts";
import { HomeserverError, unlessFinal } from "../client/homeserver-error.ts";
import { failsAlone } from "../client/room-calls.ts";
import type { Session } from "../client/session.ts";
import type { Content } from "../rooms/room-state.ts";
import type { OutgoingFile } from "./outgoing.ts";
import type { Envelope } from "./room-events.ts";

/** A room's other messages wait behind a file, so a file is given up long before a text would be. */
const MAX_FAILURES = 3;

/** Since Matrix 1.11, and before it. */
const CONFIG_PATHS = ["/_matrix/client/v1/media/config", "/_matrix/media/v3/config"];

const mediaConfig = z.object({ "m.upload.size": z.number().positive() });

interface Attempt {
  txn: string;
  room: RoomId;
  envelope: Envelope;
  failures: number;
}

/** Uploads files one at a time, so that only one is in memory, and each once, however often its event is refused. */
export class Uploads {
  readonly #queue = new PromiseQueue();
  readonly #uploaded = new LRUCache<string, Content>({ max: 100, ttl: HOUR });

  constructor(private readonly session: Session) {}

  /** The fields that point a message at the file. A `Refusal` says why it cannot be sent. */
  async upload(file: OutgoingFile, { txn, room, envelope, failures }: Attempt): Promise<Content> {
    const key = `${txn} ${room} ${envelope.isEncrypted}`;
    try {
      const fields = this.#uploaded.get(key) ?? (await this.#queue.run(() => this.#send(file, envelope)));
      this.#uploaded.set(key, fields);
      return fields;
    } catch (error) {
      if (!(error instanceof HomeserverError)) throw error;
      if (error.status === 413) throw new Refusal("too_large", "it is too large for the homeserver");
      if (failures + 1 < MAX_FAILURES || !(await failsAlone(this.session, error))) throw error;
      throw new Refusal("unavailable", "its upload failed again and again");
    }
  }

  async #send({ size, type, read }: OutgoingFile, envelope: Envelope): Promise<Content> {
    // Synapse hangs up on a file that is too large, which would look like an outage.
    const limit = await this.#sizeLimit();
    if (size > limit) throw new Refusal("too_large", `the homeserver takes at most ${mebibytes(limit)} MiB`);
    const bytes = read();
    if (!bytes) throw new Refusal("not_found", "it is no longer stored");
    return envelope.upload(bytes, type);
  }

  async #sizeLimit(): Promise<number> {
    for (const path of CONFIG_PATHS) {
      const answer = await this.session.call({ method: "GET", path }).catch(unlessUnknown);
      if (answer) return mediaConfig.safeParse(answer).data?.["m.upload.size"] ?? Number.POSITIVE_INFINITY;
    }
    return Number.POSITIVE_INFINITY;
  }
}

/** A proxy answers for a path that it does not pass on, and gives no errcode. */
function unlessUnknown(error: unknown): undefined {
  return error instanceof HomeserverError && error.status === 404 ? undefined : unlessFinal(error);
}

function mebibytes(bytes: number): number {
  return Number((bytes / 2 ** 20).toPrecision(3));
}
