import type { Agents } from "../../agents/agents.ts";
import { ruleText } from "../../agents/inputs.ts";
import { isRoomId } from "../../base/ids.ts";
import { parseOrRefuse } from "../../base/parse.ts";
import { Refusal } from "../../base/refusal.ts";
import { escapeMarkdown, paragraphs } from "../../base/text.ts";
import type { Clock } from "../../base/time/clock.ts";
import type { Outbox } from "../../matrix/send/outbox.ts";
import type { Preferences } from "../../people/preferences.ts";
import type { Decision } from "../../rules/decisions.ts";
import { type Directive, isOpen, type Rule } from "../../rules/directive.ts";
import type { Directives } from "../../rules/directives.ts";
import { takeMention } from "../../rules/mention.ts";
import { renderDecision } from "../../rules/render.ts";
import { looksLikeNudgeRule, parseNudgeRule } from "../../rules/words.ts";
import type { Stats } from "../../stats/stats.ts";
import type { Answer, Command, Invocation } from "../command.ts";
import { classNamed } from "../parse.ts";
import { renderDetails, renderList, type Section } from "./directives-view.ts";

interface Parts {
  directives: Directives;
  agents: Pick<Agents, "mineNow">;
  outbox: Pick<Outbox, "enqueue">;
  preferences: Pick<Preferences, "zone">;
  stats: Pick<Stats, "byClass">;
  clock: Clock;
}

const NOTHING = {
  rules: "No rules or proposals yet. Add a rule with `!directives add mute <class>`.",
  proposals: "No proposals are waiting. I make one when ratings or tool sequences show a clear pattern.",
};

export function directivesCommand(parts: Parts): Command {
  const { directives, preferences, clock } = parts;
  return {
    name: "directives",
    summary: "see, accept and write rules",
    usage: [
      ["!directives", "list rules and proposals"],
      ["!directives proposals", "list only proposals"],
      ["!directives propose", "look for new patterns now"],
      ["!directives show <id>", "the evidence, and who decided what"],
      ["!directives accept <id>", "make a proposal a rule"],
      ["!directives reject <id>", "turn a proposal down for good"],
      ["!directives remove <id>", "end a rule; its class, such as weather, also names it"],
      ["!directives add mute weather", "drop a class; add “even when urgent” to drop those too"],
      ["!directives add digest weather", "keep a class for the digest"],
      ["!directives add send weather only 9-17 on weekdays", "hold a class at other times"],
      ["!directives add always send weather", "never hold a class for its ratings or the budget"],
      ["!directives add digest github mentioning dependabot", "any of those for the nudges with one word"],
      ["!directives add room mute weather", "any of those for this room (moderators)"],
      ["!directives add agents <text>", "put a rule in every agent's prompt (admins)"],
    ],
    run(call) {
      const [action = "list"] = call.words;
      switch (action) {
        case "list":
          return list(parts, call, "rules");
        case "proposals":
          return list(parts, call, "proposals");
        case "propose":
          directives.mineNow(call.sender);
          directives.mineNow(call.room);
          if (call.role === "admin") parts.agents.mineNow();
          return list(parts, call, "proposals");
        case "show": {
          const directive = find(directives, call);
          const zone = preferences.zone(call.sender, call.room);
          return about(directive, call, renderDetails(directive, zone, clock()));
        }
        case "accept":
          return confirm(directives.decisions.accept(find(directives, call), call.sender), call);
        case "reject":
        case "remove":
          return confirm(directives.decisions.reject(find(directives, call), call.sender), call);
        case "add": {
          const rule = readRule(call);
          return confirm(directives.decisions.add(rule, call.sender), call, caveat(parts, rule, call));
        }
        default:
          throw new Refusal(
            "invalid",
            "After !directives, say proposals, propose, show, accept, reject, add or remove. !help directives has examples.",
          );
      }
    },
  };
}

/** A shared room sees its own rules, and the sender gets theirs in their DM. */
function list({ directives, outbox }: Parts, call: Invocation, what: keyof typeof NOTHING): Answer {
  const { store } = directives;
  const render = (sections: Section[]): string => renderList(sections, what === "proposals");
  const ofRoom = { audience: "this room", directives: store.ofRecipient(call.room) };
  const own = [
    { audience: "you", directives: store.ofRecipient(call.sender) },
    { audience: "agents", directives: call.role === "admin" ? store.ofAllAgents() : [] },
  ];
  if (call.direct) return { markdown: render([...own, ofRoom]) || NOTHING[what], personal: true };
  const markdown = render(own);
  if (markdown) outbox.enqueue({ to: call.sender, priority: "answer", notify: false, markdown });
  const shared = render([ofRoom]) || `This room has no ${what}.`;
  return { markdown: paragraphs(shared, `Any ${what} of your own go to your DM.`) };
}

/** By id, or by its class, as in `add`. Someone else's gets the same answer as one that does not exist. */
function find({ store, decisions }: Directives, { words, sender, room }: Invocation): Directive {
  const [action, ...names] = words;
  const name = names.join(" ");
  if (!name) {
    throw new Refusal("invalid", `Name an id, as in !directives ${action} k7m2x. !directives lists them.`);
  }
  const byId = store.byId(name.replace(/[`<>.]/g, ""));
  if (byId && (isOfRoom(byId.rule, room) || decisions.mayDecide(sender, byId.rule))) return byId;
  const { rest, mentioning } = takeMention(name.replace(/^room /, ""));
  const recipient = name.startsWith("room ") ? room : sender;
  const byClass = store.ofScope({ recipient, actionClass: classNamed(rest), mentioning }).find(isOpen);
  if (byClass) return byClass;
  throw new Refusal(
    "not_found",
    "I have no rule or proposal of yours with that id or class. !directives lists them.",
  );
}

function readRule({ words, args, sender, room, role }: Invocation): Rule {
  const [, audience] = words;
  if (audience === "agents") return forAgents(args.replace(/^\S+\s+\S+/, ""));
  const text = words.slice(audience === "room" ? 2 : 1).join(" ");
  const parsed = parseNudgeRule(text);
  if (parsed) return { kind: "nudge", recipient: audience === "room" ? room : sender, ...parsed };
  if (role === "admin" && text && audience !== "room" && !looksLikeNudgeRule(text)) {
    return forAgents(args.replace(/^\S+/, ""));
  }
  throw new Refusal(
    "invalid",
    "I can't read that as a rule. Try “mute weather”, “digest weather”, “always send weather” or " +
      "“send weather only 9-17 on weekdays”, and put a class or a phrase with spaces in quotes. " +
      (role === "admin"
        ? "For agents, use !directives add agents <text>."
        : "Only admins add rules for agents."),
  );
}

function forAgents(text: string): Rule {
  return { kind: "text", text: parseOrRefuse(ruleText, text, "The rule") };
}

/** Why a rule that was accepted may not do what its author meant. */
function caveat({ stats }: Parts, rule: Rule, { words, room, direct }: Invocation): string {
  if (rule.kind !== "nudge") {
    return words[1] === "agents" ? "" : "It holds no nudge back. `!help directives` shows the rules that do.";
  }
  const { recipient, actionClass } = rule;
  if (!direct && !isRoomId(recipient) && stats.byClass({ recipient: room, actionClass }).length > 0) {
    return "That covers only the nudges that are for you alone. Those for the whole room take a moderator's `!directives add room …`.";
  }
  const audience = isRoomId(recipient) ? { room: recipient } : { recipient };
  if (stats.byClass({ ...audience, actionClass }).length > 0) return "";
  return `No nudge has had the class **${escapeMarkdown(actionClass)}** yet. \`!stats\` lists the classes.`;
}

function confirm(decision: Decision, call: Invocation, note = ""): Answer {
  return about(decision.directive, call, paragraphs(renderDecision(decision), note));
}

function about({ rule }: Directive, { room }: Invocation, markdown: string): Answer {
  return { markdown, personal: !isOfRoom(rule, room) };
}

function isOfRoom(rule: Rule, room: string): boolean {
  return rule.kind === "nudge" && rule.recipient === room;
}
