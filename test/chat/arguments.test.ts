import { beforeEach, expect, it } from "vitest";
import { HOUR } from "../../src/base/time/clock.ts";
import { ANA, World } from "../support/world.ts";

let world: World;
const inDm = (text, more) => world.ask(world.dm(ANA), ANA, text, more);
const mutes = () => world.features.mutes.of(ANA).map(({ rule }) => rule);
beforeEach(() => {
  world = new World();
});

it("a class that begins with a digit is not taken for a time", () => {
  inDm("!mute weather");
  expect(inDm("!unmute 2fa")).toContain("2fa is not muted");
  inDm("!mute 5xx");
  expect(mutes()).toMatchObject([{ actionClass: "weather" }, { actionClass: "5xx" }]);
});

it.each(["!mute me for 2h", "!mute me 2h", "!mute 2h", "!mute for 2 hours"])(
  "%s in reply to a nudge mutes its class for two hours",
  async (command) => {
    const { event_id } = await world.nudge({ action_class: "weather" });
    inDm(command, { replyTo: event_id });
    expect(mutes()).toMatchObject([{ actionClass: "weather", effect: { endsAt: world.now + 2 * HOUR } }]);
  },
);

it.each([
  ["2-5pm", "14:00–17:00"],
  ["9-5pm", "09:00–17:00"],
  ["10:30pm to 7", "22:30–07:00"],
  ["12:00-06:00", "12:00–06:00"],
  ["10-7", "could be the day or the night"],
  ["10:30-7am", "could be the day or the night"],
  ["9:30-6:30", "could be the day or the night"],
])("!quiet %s answers with “%s”", (hours, answer) => {
  expect(inDm(`!quiet ${hours}`)).toContain(answer);
});

it("in reply to a digest of one, the number in `10 mins` is no item", async () => {
  inDm("!directives add digest weather");
  await world.nudge({ action_class: "weather", text: "Rain" });
  inDm("!digest");
  const [digest] = world.pass(1000).filter(({ markdown }) => markdown.includes("Rain"));
  expect(inDm("!snooze 10 mins", { replyTo: digest.id })).toContain("09:10");
});
