import { beforeEach, expect, test, vi } from "vitest";
import { Refusal } from "../../src/base/refusal.ts";
import { HOUR, MINUTE } from "../../src/base/time/clock.ts";
import { waitForAnswer } from "../../src/client/answer.ts";
import { Client } from "../../src/client/client.ts";
import { ANA, BEN, secretOf, World } from "../support/world.ts";

const QUESTION = { text: "Deploy?", action_class: "deploy", choices: ["Yes", "No"] };

let world: World;
let bot: Client;
beforeEach(async () => {
  world = new World();
  const url = await world.interfaces.server.listen({ host: "127.0.0.1", port: 0 });
  bot = new Client({ url, token: secretOf("home") });
  return () => world.interfaces.server.close();
});

test("a question that is muted has no answer", async () => {
  world.ask(world.dm(ANA), ANA, "!mute deploy");
  const { id } = await bot.send(QUESTION);
  expect(await bot.answer(id)).toBeNull();
});

test("a muted question that escalates gets the next person's answer", async () => {
  world.ask(world.dm(ANA), ANA, "!mute deploy");
  const { id } = await bot.send({ ...QUESTION, escalate_after: "5m", escalate_to: BEN });
  let polls = 0;
  world.interfaces.server.server.on("request", () => polls++);
  const get = bot.get.bind(bot);
  // The first wait ends with nothing, as one does after 50 seconds.
  vi.spyOn(bot, "get").mockImplementationOnce(() => get(id));
  const answer = bot.answer(id);
  await vi.waitUntil(() => polls === 2);
  const question = world.pass(6 * MINUTE).find(({ markdown }) => markdown.includes("Deploy?"));
  world.reply(question, BEN, "Yes");
  expect(await answer).toMatchObject({ choice: "Yes", by: BEN });
});

test("waiting on a nudge that is no question ends with its rating", async () => {
  const { id } = await bot.send({ text: "Deployed", action_class: "deploy" });
  world.react(world.deliver()[0], ANA, "👍");
  expect(await bot.answer(id)).toBeNull();
});

test("with a deadline, the wait outlasts a restart of the bot", async () => {
  const read = vi
    .fn()
    .mockResolvedValueOnce({ answer: null })
    .mockRejectedValueOnce(new Refusal("unavailable", "The bot does not answer."))
    .mockResolvedValueOnce({ answer: { choice: "Yes" } });
  expect(await waitForAnswer(read, Date.now() + HOUR)).toEqual({ answer: { choice: "Yes" } });
});
