import type { Clock } from "../../base/clock.ts";
import { isUserId } from "../../base/ids.ts";
import { Refusal } from "../../base/refusal.ts";
import { escapeMarkdown } from "../../base/text.ts";
import type { Stats } from "../../feedback/stats.ts";
import type { Gate } from "../../gate/gate.ts";
import type { Digests } from "../../nudges/digests.ts";
import type { Nudge } from "../../nudges/nudge.ts";
import type { NudgeStore } from "../../nudges/store.ts";
import type { Answer, Command, Invocation } from "../command.ts";
import { classNamed } from "../parse.ts";

interface Parts {
  clock: Clock;
  store: NudgeStore;
  digests: Digests;
  gate: Gate;
  stats: Stats;
}

export function whyCommand(parts: Parts): Command {
  return {
    name: "why",
    summary: "why a nudge was sent or held",
    usage: [
      ["!why", "in reply to a nudge: why it was sent"],
      ["!why 3", "in reply to a digest: why item 3 was held"],
      ["!why weather", "what would happen to that class now"],
    ],
    run(call) {
      const items = call.replyTo ? parts.digests.itemsOf(call.replyTo) : [];
      if (items.length > 0 && /^\d*$/.test(call.args)) return aboutNudge(call, itemOf(items, call.args));
      if (call.args) return aboutClass(parts, call, classNamed(call.args));
      const nudge = call.replyTo
        ? parts.store.byEvent(call.replyTo)
        : parts.store.latestFor(call.direct ? call.sender : call.room);
      if (nudge) return aboutNudge(call, nudge);
      throw new Refusal("not_found", "Send !why in reply to a nudge, or name a class: !why weather");
    },
  };
}

function itemOf(items: Nudge[], number: string): Nudge {
  const item =
    items.length === 1 && !number ? items[0] : items.find((each) => each.digest_item === Number(number));
  if (!item) throw new Refusal("not_found", "Which item? Reply to the digest with its number: !why 1");
  return item;
}

function aboutNudge({ sender, role, room, replyTo }: Invocation, nudge: Nudge): Answer {
  const personal = nudge.recipient !== room;
  const theirs = nudge.recipient && isUserId(nudge.recipient) ? nudge.recipient === sender : !personal;
  if (!theirs && role !== "admin")
    throw new Refusal("forbidden", "That nudge is someone else's, and so is the reason.");
  const which = `${replyTo ? "That" : "The latest"} nudge is **${escapeMarkdown(nudge.action_class)}**`;
  return {
    markdown: `${which}, from ${escapeMarkdown(nudge.source)}. ${escapeMarkdown(nudge.reason)}`,
    personal,
  };
}

/** In a shared room it speaks of the room if the room as a whole gets that class, and otherwise of the sender. */
function aboutClass(
  { gate, stats, clock }: Parts,
  { sender, room, direct }: Invocation,
  actionClass: string,
): Answer {
  const personal = direct || stats.byClass({ recipient: room, actionClass }).length === 0;
  return {
    markdown: escapeMarkdown(gate.explain(personal ? sender : room, room, actionClass, clock())),
    personal,
  };
}
