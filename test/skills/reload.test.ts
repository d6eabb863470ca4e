import { renameSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { PROJECT, shelf, skillFile } from "./shelf.ts";

const soon = (read) => expect.poll(read, { timeout: 15_000 });

test("an add, an edit, a rename and a delete are noticed, in a root that did not exist", async () => {
  const { add, write, path, skills, names } = shelf({ dirs: ["not/yet"] });
  await skills.start();
  add("not/yet", "notes");
  await soon(names).toEqual(["notes"]);

  write("not/yet/notes/draft", "---\ndescription: Saved by renaming.\n---\n");
  renameSync(path("not/yet/notes/draft"), path("not/yet/notes/SKILL.md"));
  await soon(() => skills.catalog.find("notes")?.description).toBe("Saved by renaming.");

  renameSync(path("not/yet/notes"), path("not/yet/memos"));
  await soon(names).toEqual(["memos"]);

  rmSync(path("not/yet/memos"), { recursive: true });
  await soon(names).toEqual([]);
});

test("a root that is deleted and made again is still watched", async () => {
  const { add, path, skills, names } = shelf({ dirs: ["deep/mine"] });
  add("deep/mine", "old");
  await skills.start();
  rmSync(path("deep"), { recursive: true });
  await soon(names).toEqual([]);
  add("deep/mine", "new");
  await soon(names).toEqual(["new"]);
});

test("a root that is a link is watched, also after it is pointed elsewhere", async () => {
  const { add, path, skills, names } = shelf();
  add("v1", "one");
  add("v2", "two");
  symlinkSync("v1", path("mine"));
  await skills.start();
  add("v1", "more");
  await soon(names).toEqual(["more", "one"]);

  symlinkSync("v2", path("next"));
  renameSync(path("next"), path("mine"));
  await soon(names).toEqual(["two"]);
  add("v2", "three");
  await soon(names).toEqual(["three", "two"]);
});

test("an edit to a trusted skill's script is noticed", async () => {
  const { add, write, skills, names } = shelf();
  add(PROJECT, "deploy");
  write(`${PROJECT}/deploy/scripts/run.sh`, "echo ship");
  await skills.start();
  skills.trust("deploy");
  write(`${PROJECT}/deploy/scripts/run.sh`, "echo sink");
  await soon(names).toEqual([]);
});

test("a broken edit keeps the last good version, and is reported once, until it is mended", async () => {
  const { add, write, skills, problems, told } = shelf();
  add("mine", "notes");
  await skills.reload();
  for (const halfSaved of ["", skillFile("notes").slice(0, 25)]) {
    write("mine/notes/SKILL.md", halfSaved);
    await skills.reload();
    expect(skills.catalog.get("notes").body).toBe("Do notes.");
    expect(problems()).toEqual([
      expect.stringContaining("last good version stays in use until the bot restarts"),
    ]);
  }
  expect(told).toEqual([expect.stringMatching(/An edit broke \*\*notes\*\*.*until I restart/)]);

  add("mine", "notes", { body: "Mended." });
  await skills.reload();
  expect(skills.catalog.get("notes")).toMatchObject({ body: "Mended.", stale: false });
  expect(problems()).toEqual([]);
});

test("after a restart, a skill that is still broken is gone, and its problem says why", async () => {
  const { add, write, skills, restart } = shelf();
  add("mine", "notes");
  await skills.reload();
  write("mine/notes/SKILL.md", "");
  const restarted = restart();
  await restarted.skills.reload();
  expect(restarted.names()).toEqual([]);
  expect(restarted.problems()).toEqual([expect.stringMatching(/no frontmatter.*another ---\.$/)]);
});

test("other work goes on during a reload, and sees the old catalog until the new one is whole", async () => {
  const { add, skills, names } = shelf();
  add("mine", "first");
  await skills.reload();
  for (let index = 0; index < 1000; index++) add("mine", `skill-${index}`);
  let done = false;
  skills.reload().then(() => {
    done = true;
  });
  const sizes = new Set();
  while (!done) {
    await new Promise(setImmediate);
    sizes.add(names().length);
  }
  expect([...sizes]).toEqual([1, 1001]);
});
