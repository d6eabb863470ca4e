import type { Feature } from "../../feature.ts";
import type { MatrixEvent } from "../../matrix/events.ts";
import { isSent, type Messages } from "../../messages/messages.ts";
import { type Entry, isAddressed, isWithdrawn, UNDELIVERED } from "../deliveries/delivery.ts";
import type { Place } from "../destination.ts";
import type { Lookup } from "../lookup.ts";
import { isQuiet, isUrgent, type NewNudge } from "../nudge.ts";
import { asksForResponse } from "../response.ts";
import { canFold } from "../sending/folding.ts";
import type { Posting } from "../sending/posting.ts";
import type { Tags } from "./tags.ts";
import type { Withdrawals } from "./withdrawals.ts";

interface Parts {
  messages: Messages;
  lookup: Lookup;
  posting: Posting;
  tags: Tags;
  withdrawals: Withdrawals;
}

/** What a nudge with a tag does to the older ones with that tag. Call it inside a transaction. */
export class Replacements implements Feature {
  constructor(private readonly parts: Parts) {}

  /** The nudge whose message can simply be edited to show `newer`, which then needs no message of its own. */
  editableFor(newer: NewNudge, place: Place): Entry | undefined {
    // An edit stores nothing but the text, so a key would be forgotten and its retry would undo later edits.
    const older = isQuiet(newer) && !newer.key ? this.#holders(newer, place).at(-1) : undefined;
    return older?.nudge.text && differsInTextAlone(older.nudge, newer) && this.#canEdit(older)
      ? older
      : undefined;
  }

  /**
   * `newer` takes the place of those that still wait. Those in a room stand until it has arrived.
   * True if it has taken over a message, and so needs none of its own.
   */
  succeed(newer: Entry, place: Place): boolean {
    const { tags, withdrawals } = this.parts;
    let hasMessage = false;
    for (const older of this.#holders(newer.nudge, place)) {
      const { state } = older.delivery;
      if (state === "dropped" || state === "erased") tags.release(older.nudge);
      if (!UNDELIVERED.includes(state)) continue;
      hasMessage ||= this.#takeOverMessage(older, newer);
      withdrawals.withdraw(older.nudge, "replaced");
    }
    tags.hold(newer.nudge);
    return hasMessage;
  }

  handle(event: MatrixEvent): void {
    const { lookup, withdrawals } = this.parts;
    if (event.kind !== "delivered") return;
    const arrived = lookup.entriesOf(event.messageId);
    for (const { nudge, delivery } of arrived.filter((entry) => !isWithdrawn(entry.delivery))) {
      for (const older of this.#holders(nudge, delivery))
        if (older.nudge.seq < nudge.seq) withdrawals.withdraw(older.nudge, "replaced");
    }
  }

  /** Sent to the back of the queue each time, a status that keeps changing would never arrive. */
  #takeOverMessage(older: Entry, { nudge, delivery }: Entry): boolean {
    const { messages } = this.parts;
    const [message] = messages.showing(older.delivery.id);
    if (!message || delivery.state !== "queued" || isUrgent(nudge) !== isUrgent(older.nudge)) return false;
    const fits = message.kind === "nudge" || (message.kind === "fold" && canFold(nudge));
    if (!fits || messages.isFrozen(message.id)) return false;
    messages.addItems(message.id, [
      { number: message.number, delivery: delivery.id, revision: nudge.revision },
    ]);
    return true;
  }

  #holders({ source, tag }: NewNudge, place: Place): Entry[] {
    return tag ? this.parts.tags.holders(source, tag, place) : [];
  }

  #canEdit({ delivery }: Entry): boolean {
    const { messages, posting } = this.parts;
    if (isWithdrawn(delivery) || !isAddressed(delivery)) return false;
    return messages
      .showing(delivery.id)
      .some(
        (message) =>
          message.kind !== "digest" &&
          message.kind !== "file" &&
          isSent(message) &&
          posting.canEdit(message, delivery),
      );
  }
}

function differsInTextAlone(older: NewNudge, newer: NewNudge): boolean {
  return (
    [older, newer].every((nudge) => !nudge.files?.length && !asksForResponse(nudge)) &&
    older.action_class === newer.action_class &&
    (older.callback_url ?? null) === (newer.callback_url ?? null)
  );
}
