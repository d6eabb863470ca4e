import { describe, expect, it } from "vitest";
import { ADMIN, ANA, BEN, CAI, secretOf, World } from "./support/world.ts";

/** Ana moderates the room. Cai is a bystander with a nudge, a rule and a reminder of their own. */
async function household() {
  const world = new World();
  const room = world.room(ANA, BEN, CAI, ADMIN);
  world.db.transaction(() =>
    world.features.rooms.apply(room, {
      type: "m.room.power_levels",
      state_key: "",
      sender: ANA,
      content: { users: { [ANA]: 50 } },
    }),
  );
  await world.features.skills.reload();
  const nudge = await world.nudge({ to: CAI, action_class: "cais-secret", text: "cais-secret" });
  world.react(nudge, CAI, "👍");
  world.ask(world.dm(CAI), CAI, "!directives add mute cais-secret");
  world.ask(world.dm(CAI), CAI, "!remind in 2 hours cais-secret");
  world.ask(room, ANA, "!directives add room digest bins");
  const ruleOf = (owner) => world.features.rules.ofRecipient(owner)[0].id;
  return { world, room, nudge, ids: { CAIS: ruleOf(CAI), ROOMS: ruleOf(room) } };
}

const PEOPLE = { member: BEN, moderator: ANA, admin: ADMIN };
const REFUSED = /^Only |no rule or proposal of yours/;

describe("in a shared room", () => {
  // "room" and "dm" say where the answer goes.
  describe.each([
    // command, member, moderator, admin
    ["!help", "room", "room", "room"],
    ["!stats", "room", "room", "room"],
    ["!stats me", "dm", "dm", "dm"],
    ["!stats all", "no", "no", "dm"],
    ["!status", "no", "no", "dm"],
    ["!why weather", "dm", "dm", "dm"],
    ["!held", "dm", "dm", "dm"],
    ["!held room", "room", "room", "room"],
    ["!held room send", "no", "room", "room"],
    ["!remind list", "dm", "dm", "dm"],
    ["!quiet 22:00-07:00", "dm", "dm", "dm"],
    ["!quiet room 22:00-07:00", "no", "room", "room"],
    ["!timezone Europe/Paris", "dm", "dm", "dm"],
    ["!timezone room Europe/Paris", "no", "room", "room"],
    ["!forget confirm", "dm", "dm", "dm"],
    ["!directives", "room", "room", "dm"],
    ["!directives add mute weather", "dm", "dm", "dm"],
    ["!directives add room mute weather", "no", "room", "room"],
    ["!directives add agents Answer briefly", "no", "no", "dm"],
    ["!directives remove ROOMS", "no", "room", "room"],
    ["!directives show CAIS", "no", "no", "dm"],
    ["!directives remove CAIS", "no", "no", "dm"],
    ["!skills", "room", "room", "room"],
    ["!skills disable note-taking", "no", "no", "room"],
    ["!skills enable note-taking", "no", "no", "room"],
  ])("%s", (command, ...expected) => {
    it.each(Object.keys(PEOPLE).map((role, index) => [role, expected[index]]))(
      "%s: %s",
      async (role, result) => {
        const { world, room, ids } = await household();
        if (command === "!directives") world.ask(world.dm(ADMIN), ADMIN, "!directives add agents Be kind");
        world.say(
          room,
          PEOPLE[role],
          command.replace(/CAIS|ROOMS/, (name) => ids[name]),
        );
        const answers = world.deliver();
        const [{ to, markdown }] = answers;
        expect(REFUSED.test(markdown) ? "no" : { [room]: "room", [PEOPLE[role]]: "dm" }[to], markdown).toBe(
          result,
        );
        const exposed = answers.filter(
          (answer) => answer.to !== ADMIN && answer.markdown.includes("cais-secret"),
        );
        expect(exposed).toEqual([]);
      },
    );
  });
});

describe("over HTTP, where the token `home` has sent Cai a nudge and proposed a rule", () => {
  const TOKENS = ["wrong", "narrow", "other", "home", "root"];
  const toBen = { to: BEN, text: "Hi", action_class: "a" };
  // A number is the status. "sees" and "blind" are a 200 with and without what `home` did.
  describe.each([
    // call, body, wrong, narrow, other, home, root
    ["POST /v1/nudges", toBen, 401, 403, 202, 202, 202],
    ["POST /v1/nudges", { ...toBen, to: ANA }, 401, 202, 202, 202, 202],
    ["POST /v1/nudges/log", { action_class: "a", sent: true, room_id: "ROOM" }, 401, 403, 201, 201, 201],
    ["GET /v1/nudges/NUDGE", undefined, 401, 404, 404, "sees", "sees"],
    ["GET /v1/stats", undefined, 401, "blind", "blind", "sees", "sees"],
    [`GET /v1/stats?recipient=${CAI}`, undefined, 401, "blind", "blind", "sees", "sees"],
    ["GET /v1/directives", undefined, 401, "blind", "blind", "sees", "sees"],
    ["POST /v1/sequences", { actor: "a", tools: ["x", "y"] }, 401, 202, 202, 202, 202],
    ["GET /v1/skills", undefined, 401, "blind", "blind", "blind", "blind"],
    ["GET /metrics", undefined, 401, 403, "blind", 403, "blind"],
    ["GET /healthz", undefined, "blind", "blind", "blind", "blind", "blind"],
  ])("%s %j", (call, body, ...expected) => {
    it.each(TOKENS.map((token, index) => [token, expected[index]]))("%s: %s", async (token, result) => {
      const { world, room, nudge } = await household();
      await world.call("POST", "/v1/directives", { text: "Keep homes-secret", rationale: "It helps" });
      const [method, path] = call.replace("NUDGE", nudge.id).split(" ");
      const answer = await world.call(method, path, body?.room_id ? { ...body, room_id: room } : body, token);
      const sight = /-secret/.test(JSON.stringify(answer.body)) ? "sees" : "blind";
      expect(answer.status === 200 ? sight : answer.status).toBe(result);
      expect(world.logged.join()).not.toMatch(new RegExp(`${secretOf(token)}|-secret`));
    });
  });
});
