import { expect, test } from "vitest";
import { PROJECT, scratch } from "../skills/shelf.ts";
import { startBot } from "../support/fixtures.ts";
import { sharedHomeserver } from "../support/homeserver.ts";
import { Person } from "../support/person.ts";
import { roomWith } from "../support/steps.ts";
import { until } from "../support/until.ts";

async function answerTo(person, room, command) {
  const before = (await person.messages(room)).length;
  await person.say(room, command);
  return until(`the answer to ${command}`, async () => (await person.messages(room))[before]?.content.body);
}

test("a dropped-in project skill is untrusted, trusted, served, edited and withheld again", async () => {
  const server = sharedHomeserver();
  const { add, path } = scratch();
  const ana = await Person.register(server, "ana");
  const bot = await startBot(server, { admins: [ana.id], config: { skills: { project: path("project") } } });
  const room = await roomWith(bot, ana, { is_direct: true });
  const ask = (command) => answerTo(ana, room, command);
  const served = () => bot.call("/v1/skills/deploy");

  add(PROJECT, "deploy", { body: "Ship on Tuesdays." });
  await expect.poll(() => bot.log).toContain('"withheld":1');
  expect(await ask("!skills")).toMatch(/deploy.* untrusted/);
  expect((await served()).status).toBe(404);

  expect(await ask("!skills trust deploy")).toContain("Trusted");
  expect((await served()).body.body).toBe("Ship on Tuesdays.");
  await bot.restart();
  expect((await bot.call("/v1/prompt?context_used=0.5")).body.prompt).toMatch(
    /<name>deploy<\/name>.*50% full/s,
  );
  expect((await bot.call("/v1/skills/deploy/file?path=SKILL.md")).body.content).toContain("name: deploy");

  add(PROJECT, "deploy", { body: "Ship on Fridays." });
  await ana.waitForMessage(room, "changed after it was trusted");
  expect((await served()).status).toBe(404);
  expect((await bot.call("/v1/prompt")).body.prompt).not.toContain("<name>deploy</name>");
  expect(await ask("!skills")).toMatch(/deploy.* untrusted since it changed/);
});
