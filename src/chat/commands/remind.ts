import { isRoomId, type UserId } from "../../base/ids.ts";
import { Refusal } from "../../base/refusal.ts";
import { count, escapeMarkdown } from "../../base/text.ts";
import type { Clock } from "../../base/time/clock.ts";
import type { Rooms } from "../../matrix/rooms/rooms.ts";
import type { Preferences } from "../../people/preferences.ts";
import type { Offers } from "../../reminders/offers.ts";
import { confirmationOf, describeTime, excerptOf, type Reminder } from "../../reminders/reminder.ts";
import type { Reminders } from "../../reminders/reminders.ts";
import { parseReminder } from "../../reminders/time/request.ts";
import type { Understood } from "../../reminders/time/sentence.ts";
import type { Answer, Command, Invocation } from "../command.ts";
import { readAudience } from "./remind-audience.ts";

interface Parts {
  reminders: Reminders;
  offers: Offers;
  preferences: Preferences;
  rooms: Rooms;
  clock: Clock;
}

/** "Cancel the gym tomorrow" is a reminder, so only numbers or "all" may follow. */
const CANCEL = /^(?:cancel|delete|remove|stop)(?: (all|[#\d, ]+))?$/;

const WHICH = "Which one? Give its number, as in !remind cancel 2. !remind list shows them.";

export function remindCommand({ reminders, offers, preferences, rooms, clock }: Parts): Command {
  function add(call: Invocation): Answer {
    const { sender, room, at } = call;
    const { audience, rest, stranger } = readAudience(rooms, call);
    const zone = preferences.zone(sender, room);
    const understood = readRequest(rest, at, zone);
    const readings = understood.readings.map((reading) => ({ ...reading, audience }));
    if (!understood.isCertain || stranger || !readings[0]) {
      offers.offer(sender, room, questionOn(readings.length, stranger), readings);
      return { personal: true };
    }
    const reminder = reminders.add(sender, room, readings[0]);
    const markdown = confirmationOf(reminder, zone, Boolean(preferences.ownZone(sender)), clock());
    return { markdown, personal: !audience };
  }

  function lineOf(reminder: Reminder): string {
    const { number, person, room, audience } = reminder;
    const whom = audience ? `for ${isRoomId(audience) ? rooms.name(audience) : audience} ` : "";
    const when = describeTime(reminder, preferences.zone(person, room), clock());
    return `- **${number}** ${excerptOf(reminder)}, ${escapeMarkdown(whom + when)}`;
  }

  function list(person: UserId): string {
    const lines = reminders.list(person).map(lineOf);
    if (lines.length === 0) return "You have no reminders. Try `!remind tomorrow 9am call the dentist`.";
    return `Your reminders:\n\n${lines.join("\n")}\n\nCancel one with \`!remind cancel <number>\`.`;
  }

  function cancel(person: UserId, which: string): string {
    if (which === "all") return `Cancelled ${count(reminders.cancelAll(person), "reminder")}.`;
    const numbers = new Set(which.match(/\d+/g)?.map(Number));
    if (numbers.size === 0) throw new Refusal("invalid", WHICH);
    const cancelled = [...numbers].map((number) => {
      const reminder = reminders.cancel(person, number);
      if (!reminder)
        throw new Refusal("not_found", `You have no reminder ${number}. !remind list shows yours.`);
      return excerptOf(reminder);
    });
    return `Cancelled: ${cancelled.join("; ")}`;
  }

  return {
    name: "remind",
    summary: "set, list and cancel your reminders",
    usage: [
      ["!remind tomorrow 9am call the dentist", "remind you once, in your DM"],
      ["!remind in 20 minutes tea", "count from now"],
      ["!remind every weekday 8:30 stand up", "repeat it"],
      ["!remind every day 8am for 10 days pills", "or `until friday`, or `5 times`"],
      ["!remind 6pm bins until done", "repeat it until you tap ✅"],
      ["!remind us friday 4pm retro", "remind this room, or `@ben` in it"],
      ["!remind at 5pm; plan friday", "a semicolon ends the time"],
      ["!remind list", "show your reminders and their numbers"],
      ["!remind cancel 2", "cancel one, or `all`"],
    ],
    run(call) {
      const phrase = call.words.join(" ");
      if (phrase === "" || phrase === "list") return { markdown: list(call.sender), personal: true };
      const cancelling = CANCEL.exec(phrase);
      return cancelling ? { markdown: cancel(call.sender, cancelling[1] ?? ""), personal: true } : add(call);
    },
  };
}

/** "Cancel pizza" has no time, and so is a try at cancelling by name. */
function readRequest(args: string, now: number, zone: string): Understood {
  try {
    return parseReminder(args, now, zone);
  } catch (error) {
    const cancels = error instanceof Refusal && CANCEL.test(args.toLowerCase().replace(/\s.*/s, ""));
    throw cancels ? new Refusal("invalid", WHICH) : error;
  }
}

function questionOn(readings: number, stranger: string | undefined): string {
  if (!stranger) return readings > 1 ? "Which do you mean?" : "Do you mean this?";
  return `Is this for you? If “${escapeMarkdown(stranger)}” is someone else, write \`!remind @name\` in a room that you share.`;
}
