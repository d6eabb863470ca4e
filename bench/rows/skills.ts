import { match, strictEqual } from "node:assert";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../test/support/until.ts";
import {
  figure,
  inMilliseconds,
  longestStall,
  millisecondsOf,
  report,
  sideBySide,
} from "../support/measure.ts";
import type { Stage } from "../support/stage.ts";

const BODY = "Read the input, check each field against the list, and report what differs.\n".repeat(60);
const TASK = encodeURIComponent("check the records of all suppliers and report what differs");

function writeSkill(root: string, name: string): void {
  const description = `Checks the records of ${name}. ${"Use it when someone asks about such records. ".repeat(4)}`;
  const metadata = 'metadata: {"openclaw": {"requires": {"bins": ["jq"]}}}';
  mkdirSync(join(root, name), { recursive: true });
  writeFileSync(
    join(root, name, "SKILL.md"),
    `---\nname: ${name}\ndescription: ${description}\n${metadata}\n---\n${BODY}`,
  );
}

export async function skills(stage: Stage): Promise<void> {
  for (const size of [stage.size(1000), stage.size(10_000)]) {
    const root = join(stage.folder, String(size));
    for (let index = 0; index < size; index++) writeSkill(root, `skill-${index}`);
    const bot = await stage.bot({ config: { skills: { dirs: [root] } } });
    let total = size;
    const add = (): Promise<unknown> => {
      const name = `skill-${total++}`;
      writeSkill(root, name);
      return until("the new skill", async () => (await bot.call(`/v1/skills/${name}`)).status === 200);
    };
    const times = await sideBySide(5, {
      "listed by a new process": () =>
        millisecondsOf(async () => {
          const { stdout } = await bot.cli(["skills", "list", "--dir", root, "--json"]);
          strictEqual(JSON.parse(stdout).skills.length, total);
        }),
      "from a new folder to served": () => millisecondsOf(add),
      "longest stall": () => longestStall(bot.url, add),
      "prompt for a task": () =>
        millisecondsOf(async () =>
          match(JSON.stringify(await bot.call(`/v1/prompt?task=${TASK}`)), /skill-\d/),
        ),
    });
    report(`${figure(size)} skills of 5 kB`, inMilliseconds(times));
    await bot.stop();
  }
}
