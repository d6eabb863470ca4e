import { paragraphs } from "../../base/text.ts";
import type { Db } from "../../db/db.ts";
import type { FileInfo } from "../../matrix/send/outgoing.ts";
import type { Messages } from "../../messages/messages.ts";
import { isSent } from "../../messages/messages.ts";
import type { Deliveries } from "../deliveries/deliveries.ts";
import { UNDELIVERED } from "../deliveries/delivery.ts";
import type { Nudge } from "../nudge.ts";
import type { NudgeStore } from "../store.ts";
import { type Attachment, notSentNote } from "./attachment.ts";
import { describeFile } from "./describe-file.ts";
import { MAX_STORED_BYTES, MIB } from "./limits.ts";

const FULL = `its sender has ${MAX_STORED_BYTES / MIB} MiB of files waiting`;

interface Parts {
  db: Db;
  store: NudgeStore;
  deliveries: Deliveries;
  messages: Messages;
}

/** The bytes of nudges' files. They are in the database, so that they share its commits, backups and erasure. */
export class AttachmentStore {
  constructor(
    private readonly parts: Parts,
    private readonly maxBytes = MAX_STORED_BYTES,
  ) {}

  /** Returns the nudge with its files. Its text names any that found no room. */
  attach(nudge: Nudge, attachments: Attachment[]): Nudge {
    const { db, store } = this.parts;
    if (attachments.length === 0) return nudge;
    const files: FileInfo[] = [];
    const notes: string[] = [];
    for (const attachment of attachments) {
      const file = describeFile(attachment);
      if (this.#makeRoom(nudge, file.size)) {
        const place = { nudge: nudge.seq, position: files.push(file) - 1 };
        db.insert("attachments", { ...place, source: nudge.source, size: file.size, data: attachment.data });
      } else notes.push(notSentNote(file.name, FULL));
    }
    return store.revise(nudge, { files, text: paragraphs(nudge.text ?? "", ...notes) });
  }

  /** Undefined once it has been erased, or has made room for newer files. */
  read({ seq }: Nudge, position: number): Buffer | undefined {
    return this.parts.db
      .sql<Buffer>("SELECT data FROM attachments WHERE nudge = ? AND position = ?")
      .pluck()
      .get(seq, position);
  }

  /** Drops the oldest files that are in their rooms already, until `bytes` more fit. */
  #makeRoom({ source, seq }: Nudge, bytes: number): boolean {
    const { db } = this.parts;
    const used = db.sql<number>("SELECT total(size) FROM attachments WHERE source = ?").pluck().get(source);
    let lacking = (used ?? 0) + bytes - this.maxBytes;
    if (lacking <= 0) return true;
    const next = db.sql<{ nudge: number; size: number }>(
      `SELECT nudge, sum(size) AS size FROM attachments WHERE source = ? AND nudge > ? AND nudge < ?
       GROUP BY nudge ORDER BY nudge LIMIT 1`,
    );
    for (let oldest = next.get(source, 0, seq); oldest; oldest = next.get(source, oldest.nudge, seq)) {
      const { nudge, size } = oldest;
      if (this.#isWaiting(nudge)) continue;
      db.sql("DELETE FROM attachments WHERE nudge = ?").run(nudge);
      lacking -= size;
      if (lacking <= 0) return true;
    }
    return false;
  }

  #isWaiting(nudge: number): boolean {
    const { deliveries, messages } = this.parts;
    return deliveries
      .of(nudge)
      .some(({ id, state }) => UNDELIVERED.includes(state) || !messages.showing(id).every(isSent));
  }
}
