import { actionClass as classSchema } from "../../base/action-class.ts";
import { isRoomId, type Recipient } from "../../base/ids.ts";
import { parseOrRefuse } from "../../base/parse.ts";
import { Refusal } from "../../base/refusal.ts";
import { codeSpan, escapeMarkdown, paragraphs } from "../../base/text.ts";
import type { Clock } from "../../base/time/clock.ts";
import { formatMoment } from "../../base/time/local-time.ts";
import { type Scope, spellMention, spellScope } from "../../gate/rule.ts";
import type { Delivery } from "../../nudges/deliveries/delivery.ts";
import type { Lookup } from "../../nudges/lookup.ts";
import type { Preferences } from "../../people/preferences.ts";
import { UNIT } from "../../reminders/time/terms/vocabulary.ts";
import { parseUntil } from "../../reminders/time/until.ts";
import type { Directive, NudgeRule } from "../../rules/directive.ts";
import type { Directives } from "../../rules/directives.ts";
import { hasMention, takeMention } from "../../rules/mention.ts";
import type { Mutes } from "../../rules/mutes.ts";
import { renderRule } from "../../rules/render.ts";
import { EVEN_WHEN_URGENT, EVERY_CLASS } from "../../rules/words.ts";
import type { Stats } from "../../stats/stats.ts";
import type { Command, Invocation } from "../command.ts";
import { classNamed } from "../parse.ts";

const URGENT_TOO = new RegExp(`,? ?\\b${EVEN_WHEN_URGENT}`);
const WHOSE = /^(room|me)(?: |$)/;
/** With no class before it, `2h` is a time, but `2fa` is a class. */
const TIME = String.raw`(?:^| )(?:for|until|till) .+| \d+ ?[a-z]+|^\d+ ?(?:${UNIT}|[ap]m)`;
const FORM = new RegExp(`^(?<name>"[^"]+"|.*?)(?<time>${TIME})?$`);
const NO_NAME = /^(this|that|it|these)?$/;

interface Parts {
  clock: Clock;
  lookup: Lookup;
  stats: Stats;
  preferences: Preferences;
  mutes: Mutes;
  directives: Pick<Directives, "store" | "decisions">;
}

interface Request {
  scope: string | undefined;
  actionClass: string | undefined;
  mentioning: string | undefined;
  time: string | undefined;
  includesUrgent: boolean;
  /** The nudge that the command answers, if it names no class. */
  about: Delivery | undefined;
}

export function muteCommand(parts: Parts): Command {
  const { mutes, preferences, clock } = parts;
  return {
    name: "mute",
    summary: "stop a class of nudges, for a while or for good",
    usage: [
      ["!mute weather", "stop that class; in a shared room, for the room if it goes to everyone"],
      ["!mute", "in reply to a nudge: stop its class"],
      ["!mute github mentioning dependabot", "stop only the nudges with that word"],
      ["!mute weather for 2h", "or `until monday`. Afterwards your earlier rule applies again"],
      ["!mute disk even when urgent", "stop its urgent nudges too"],
    ],
    run(call) {
      const request = readRequest(parts, call);
      const { actionClass, mentioning, includesUrgent, time } = request;
      if (!actionClass)
        throw new Refusal(
          "invalid",
          "Name a class, as in !mute weather for 2h, or reply to a nudge with !mute.",
        );
      const recipient = ownerOf(parts, call, { ...request, actionClass });
      if (isRoomId(recipient) && call.role === "member") {
        const why = `${actionClass} goes to the whole room, so only a moderator can mute it here.`;
        throw new Refusal(
          "forbidden",
          `${why} To stop those that are for you alone, say !mute me ${spellScope({ actionClass, mentioning })}.`,
        );
      }
      const zone = preferences.zone(recipient, call.room);
      const endsAt =
        time === undefined ? undefined : readEnd(time, call.at, preferences.zone(call.sender, call.room));
      mutes.mute(
        {
          kind: "nudge",
          recipient,
          actionClass,
          mentioning,
          effect: { kind: "mute", includesUrgent, endsAt },
        },
        call.sender,
      );
      const name = nameOf({ actionClass, mentioning });
      const until = endsAt ? `until ${formatMoment(endsAt, zone, clock())}` : "until you unmute it";
      return {
        markdown: paragraphs(
          `I muted **${name}** ${isRoomId(recipient) ? "in this room" : "for you"} ${until}. ${mentioning ? "Those" : "Its"} nudges are dropped, also those that are waiting.`,
          includesUrgent
            ? "That includes urgent ones."
            : "Urgent ones still come. Add `even when urgent` to stop those too.",
          caveat(parts, call, recipient, actionClass),
          `To undo it, say ${codeSpan(`!unmute ${spellScope({ actionClass, mentioning })}`)}.`,
        ),
        personal: !isRoomId(recipient),
      };
    },
  };
}

export function unmuteCommand(parts: Parts): Command {
  const { mutes, directives } = parts;
  return {
    name: "unmute",
    summary: "end a mute",
    usage: [
      ["!unmute weather", "let that class through again"],
      ["!unmute", "end your only mute, or list them"],
    ],
    run(call) {
      const { actionClass, mentioning, scope } = readRequest(parts, call);
      const own = scope === "room" ? [] : mutes.of(call.sender);
      const rooms = scope === "me" ? [] : mutes.of(call.room);
      const [mine, ours] = [named(own, actionClass, mentioning), named(rooms, actionClass, mentioning)];
      const found = ours.length > 0 && (call.role !== "member" || mine.length === 0) ? ours : mine;
      const personal = found !== ours;
      const [first] = found;
      if (!first)
        throw new Refusal(
          "not_found",
          `${actionClass ? `${actionClass}${spellMention(mentioning)} is not` : "Nothing is"} muted. !directives lists the rules.`,
        );
      const classes = new Set(found.map(({ rule }) => nameOf(rule)));
      if (classes.size > 1)
        return {
          markdown: `These are muted: ${[...classes].join(", ")}. Name one after \`!unmute\`.`,
          personal,
        };
      for (const directive of found) directives.decisions.reject(directive, call.sender);
      const earlier = directives.store.ofScope(first.rule).find(({ status }) => status === "accepted");
      const after = earlier ? ` The rule ${renderRule(earlier.rule)} applies again.` : "";
      return { markdown: `**${nameOf(first.rule)}** is no longer muted.${after}`, personal };
    },
  };
}

/** A class alone names its own mute, or else those of its words. */
function named(
  all: Directive<NudgeRule>[],
  actionClass?: string,
  mentioning?: string,
): Directive<NudgeRule>[] {
  const ofClass = all.filter(({ rule }) => rule.actionClass === (actionClass ?? rule.actionClass));
  const exact = ofClass.filter(({ rule }) => rule.mentioning === mentioning);
  return mentioning || (actionClass && exact.length > 0) ? exact : ofClass;
}

function nameOf({ actionClass, mentioning }: Scope): string {
  return escapeMarkdown(actionClass + spellMention(mentioning));
}

function readRequest({ lookup }: Parts, { words, replyTo, subject }: Invocation): Request {
  const { rest: text, mentioning } = takeMention(words.join(" ").replace(/[.!]$/, ""));
  if (hasMention(text))
    throw new Refusal("invalid", 'Name one word, or a phrase in quotes: !mute ci mentioning "build passed".');
  const plain = text.replace(URGENT_TOO, "").trim();
  const { name = "", time } = FORM.exec(plain.replace(WHOSE, ""))?.groups ?? {};
  const request = { scope: WHOSE.exec(plain)?.[1], mentioning, time, includesUrgent: URGENT_TOO.test(text) };
  if (EVERY_CLASS.test(name))
    throw new Refusal("invalid", "A mute covers one class. To hold all nudges, use !pause.");
  if (!NO_NAME.test(name))
    return {
      ...request,
      actionClass: parseOrRefuse(classSchema, classNamed(name), "The class"),
      about: undefined,
    };
  const shown = [...(lookup.byEvent(name ? subject : replyTo)?.items.values() ?? [])].map(
    ({ delivery }) => delivery,
  );
  const about = new Set(shown.map((each) => each.action_class)).size === 1 ? shown[0] : undefined;
  return { ...request, actionClass: about?.action_class, about };
}

/** In a shared room it is the room's mute, unless the class comes there only for the sender. */
function ownerOf(
  { stats }: Parts,
  { sender, room, direct }: Invocation,
  request: Request & { actionClass: string },
): Recipient {
  const { scope, about, actionClass } = request;
  if (direct || scope === "me") return sender;
  if (scope === "room") return room;
  if (about) return about.recipient === sender ? sender : room;
  const has = (recipient: Recipient): boolean => stats.byClass({ recipient, actionClass }).length > 0;
  return has(sender) && !has(room) ? sender : room;
}

function readEnd(time: string, now: number, zone: string): number {
  const end = parseUntil(time, now, zone);
  if (end === undefined || end <= now)
    throw new Refusal("invalid", "I can't tell when that ends. Try “for 2h” or “until monday”.");
  return end;
}

/** What the mute will not stop, although its author may think so. */
function caveat(
  { stats }: Parts,
  { room, direct }: Invocation,
  recipient: Recipient,
  actionClass: string,
): string {
  const has = (filter: object): boolean => stats.byClass({ ...filter, actionClass }).length > 0;
  if (!isRoomId(recipient) && !direct && has({ recipient: room }))
    return "Those for the whole room keep coming. A moderator can mute them there.";
  if (has(isRoomId(recipient) ? { room } : { recipient })) return "";
  return isRoomId(recipient)
    ? "No nudge of that class has come here yet. `!stats` lists the classes."
    : "You have had no nudge of that class yet. `!stats` lists yours. One that goes to a whole room is muted in that room.";
}
