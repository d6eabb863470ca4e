import { paragraphs } from "../../base/text.ts";
import type { Feature } from "../../feature.ts";
import type { MatrixEvent } from "../../matrix/events.ts";
import type { Outbox } from "../../matrix/send/outbox.ts";
import type { FileInfo, MessageContent, OutgoingFile } from "../../matrix/send/outgoing.ts";
import type { MessageKind } from "../../messages/composer.ts";
import type { BotMessage, Messages } from "../../messages/messages.ts";
import { type Entry, isWithdrawn } from "../deliveries/delivery.ts";
import type { Lookup } from "../lookup.ts";
import { isUrgent } from "../nudge.ts";
import type { Nudges } from "../nudges.ts";
import { itemsOf } from "../sending/posting.ts";
import { notSentNote } from "./attachment.ts";
import type { AttachmentStore } from "./attachment-store.ts";

interface Parts {
  outbox: Outbox;
  messages: Messages;
  lookup: Lookup;
  nudges: Nudges;
  attachments: AttachmentStore;
}

/**
 * Sends each file as a message of its own, as some clients show no caption. Files follow their text, so that the
 * text never waits for an upload. A message's `part` is the position of its file.
 */
export class FileMessages implements Feature, MessageKind {
  constructor(private readonly parts: Parts) {}

  handle(event: MatrixEvent): void {
    const { messages } = this.parts;
    const text = event.kind === "delivered" ? messages.byId(event.messageId) : undefined;
    if (!text?.recipient || ["file", "repeat", "update"].includes(text.kind)) return;
    for (const entry of this.parts.lookup.entriesOf(text.id)) {
      // Ahead of the room's other nudges, so that a picture stays with its text.
      const address = {
        source: entry.nudge.source,
        to: text.recipient,
        priority: isUrgent(entry.nudge) ? "urgent" : "answer",
      } as const;
      for (const part of entry.nudge.files?.keys() ?? [])
        messages.queue(address, { kind: "file", part }, itemsOf([entry]));
    }
  }

  /** What must be uploaded before this message can be sent. */
  fileOf(messageId: number): OutgoingFile | undefined {
    const { messages, attachments } = this.parts;
    const message = messages.byId(messageId);
    if (message?.kind !== "file") return undefined;
    const shown = this.#shownBy(message);
    return shown && { ...shown.file, read: () => attachments.read(shown.nudge, message.part) };
  }

  compose(message: BotMessage): MessageContent | undefined {
    const shown = this.#shownBy(message);
    return shown && { markdown: "", notify: false, file: shown.file };
  }

  delivered(): void {}

  failed(message: BotMessage, cause: string): void {
    const { messages, nudges, outbox } = this.parts;
    const shown = this.#shownBy(message);
    if (!shown || !message.recipient) return;
    const { nudge, delivery, file } = shown;
    const note = notSentNote(file.name, cause);
    // A digest is never edited.
    if (messages.showing(delivery.id).some(({ kind }) => kind === "digest"))
      outbox.enqueue({ to: message.recipient, priority: "answer", markdown: note, notify: false });
    else nudges.revise(nudge, paragraphs(nudge.text ?? "", note));
  }

  #shownBy(message: BotMessage): (Entry & { file: FileInfo }) | undefined {
    const [entry] = this.parts.lookup.entriesOf(message.id);
    const file = entry?.nudge.files?.[message.part];
    return file && !isWithdrawn(entry.delivery) ? { ...entry, file } : undefined;
  }
}
