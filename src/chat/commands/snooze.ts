import { previewOf } from "../../base/markdown/render.ts";
import { Refusal } from "../../base/refusal.ts";
import { escapeMarkdown } from "../../base/text.ts";
import { type Clock, DAY } from "../../base/time/clock.ts";
import { formatMoment } from "../../base/time/local-time.ts";
import { isList } from "../../messages/messages.ts";
import type { Entry } from "../../nudges/deliveries/delivery.ts";
import type { Snoozes } from "../../nudges/deliveries/snoozes.ts";
import type { Lookup } from "../../nudges/lookup.ts";
import type { Preferences } from "../../people/preferences.ts";
import { UNIT } from "../../reminders/time/terms/vocabulary.ts";
import { parseUntil } from "../../reminders/time/until.ts";
import type { Command, Invocation } from "../command.ts";

interface Parts {
  clock: Clock;
  lookup: Lookup;
  snoozes: Snoozes;
  preferences: Preferences;
}

const LONGEST = 366 * DAY;
const PREVIEW_LENGTH = 40;
/** In "2 hours" and "5 pm" the number belongs to the time. */
const ITEM = new RegExp(String.raw`^#?(\d{1,3})(?:$| (?!(?:[ap]m|${UNIT})\b))`);

export function snoozeCommand({ clock, lookup, snoozes, preferences }: Parts): Command {
  return {
    name: "snooze",
    summary: "get a nudge again later",
    usage: [
      ["!snooze 2h", "in reply to a nudge: bring it back in two hours (one hour if you name no time)"],
      ["!snooze tomorrow 9am", "or at a time"],
      ["!snooze 3 2h", "in reply to a digest: item 3"],
    ],
    run(call) {
      const { sender, room, at } = call;
      const { entry, phrase } = readRequest(lookup, call);
      const zone = preferences.zone(sender, room);
      const until = parseUntil(phrase || "1h", at, zone);
      if (until === undefined || until <= at || until > at + LONGEST) {
        throw new Refusal(
          "invalid",
          "Name a time within the next year, such as !snooze 2h or !snooze tomorrow 9am.",
        );
      }
      snoozes.snooze(entry, sender, until);
      const preview = previewOf(entry.nudge.text ?? "", PREVIEW_LENGTH);
      return {
        markdown: escapeMarkdown(
          `I will bring it back on ${formatMoment(until, zone, clock())} (${zone}): ${preview}`,
        ),
        // Their own zone tells where they are.
        personal: preferences.ownZone(sender) !== undefined,
      };
    },
  };
}

function readRequest(lookup: Lookup, { room, subject, words }: Invocation): { entry: Entry; phrase: string } {
  const shown = lookup.byEvent(subject);
  if (shown?.message.room_id !== room)
    throw new Refusal("not_found", "Send !snooze 2h in reply to the nudge that you want back.");
  const text = words.join(" ").replace(/^(this|that|it)( |$)|,? ?please$/g, "");
  const [lead = "", number] = (isList(shown.message) && ITEM.exec(text)) || [];
  const entry = number || shown.items.size === 1 ? shown.items.get(Number(number ?? 1)) : undefined;
  if (!entry) throw new Refusal("not_found", "Which item? Put its number first, as in !snooze 1 2h.");
  return { entry, phrase: text.slice(lead.length) };
}
