import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { discover } from "../../src/skills/discover.ts";
import { PROJECT, scratch, shelf, skillFile } from "./shelf.ts";

test("a user's skill shadows a bundled one, and a project's shadows both only once trusted", async () => {
  const { add, skills, problems } = shelf({ bundled: true });
  add("mine", "note-taking");
  add(PROJECT, "note-taking");
  await skills.reload();
  expect(skills.catalog.get("note-taking").scope).toBe("user");
  expect(problems()).toEqual([
    expect.stringContaining("shadowed by the user skill mine/note-taking/SKILL.md"),
  ]);

  skills.trust("note-taking");
  expect(skills.catalog.named("note-taking").map(({ skill, state }) => `${skill.scope} ${state}`)).toEqual([
    "project enabled",
    "user shadowed",
    "bundled shadowed",
  ]);
});

test("among the user's namesakes, the first folder wins, and a copy loses to the original", async () => {
  const { add, write, path, skills } = shelf({ dirs: ["first", "second"] });
  write("first/a-backup/SKILL.md", skillFile("Notes"));
  add("first", "notes");
  add("second", "notes");
  await skills.reload();
  expect(skills.catalog.served.map(({ folder }) => folder)).toEqual([path("first/notes")]);
});

test("project discovery can be switched off", async () => {
  const { add, skills } = shelf({ project_discovery: false });
  add(PROJECT, "deploy");
  await skills.reload();
  expect(skills.catalog.entries).toEqual([]);
});

test("links are followed within the roots, once, and never out of them", async () => {
  const { add, write, path, skills, names, problems } = shelf({ dirs: ["mine", "team"] });
  add("mine/node_modules", "installed");
  add("team", "shared");
  add("outside", "stranger");
  add(PROJECT, "deploy");
  write("team/text.md", skillFile("linked-file"));
  write("mine/linked-file/README.md", "");
  symlinkSync(path("team/text.md"), path("mine/linked-file/SKILL.md"));
  symlinkSync("node_modules/installed", path("mine/installed"));
  symlinkSync(path("team/shared"), path("mine/shared"));
  symlinkSync(".", path("mine/again"));
  symlinkSync("itself", path("mine/itself"));
  symlinkSync(path("outside/stranger"), path("mine/stranger"));
  symlinkSync(path(`${PROJECT}/deploy`), path("mine/deploy"));
  await skills.reload();
  expect(names()).toEqual(["installed", "linked-file", "shared"]);
  expect(problems()).toEqual([
    expect.stringMatching(/^mine\/deploy: Links between project skills/),
    expect.stringMatching(/^mine\/itself: The link leads nowhere/),
    expect.stringMatching(/^mine\/stranger: The link leads out/),
  ]);
});

test("a project's skills folder cannot be a link out of the project", async () => {
  const { add, write, path, skills, names, problems } = shelf();
  add("mine", "notes");
  write("project/.agents/README.md", "");
  symlinkSync(path("mine"), path(PROJECT));
  await skills.reload();
  expect(names()).toEqual(["notes"]);
  expect(problems()).toEqual([expect.stringContaining("leads out of the project")]);
});

test("a root may be one skill, but a stray file there hides none", async () => {
  const { add, write, skills, names, problems } = shelf();
  write("mine/SKILL.md", skillFile("mine"));
  await skills.reload();
  expect(names()).toEqual(["mine"]);

  add("mine", "notes");
  await skills.reload();
  expect(names()).toEqual(["notes"]);
  expect(problems()).toEqual([expect.stringContaining("a folder of its own")]);
});

test("the walk stops at its limits, and says so", async () => {
  const { add, folder } = scratch();
  add("1/2/3/4/5", "deep");
  add("1/2/3/4/5/6", "too-deep");
  const roots = [{ scope: "user", path: folder }];
  expect(await discover(roots)).toMatchObject({
    found: [{ folder: expect.stringMatching(/5\/deep$/) }],
    problems: [{ message: expect.stringContaining("over 6 folders deep") }],
  });
  expect(await discover(roots, 3)).toEqual({
    found: [],
    problems: [{ path: folder, message: expect.stringContaining("stopped after 3 folders") }],
  });
});
