import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { Refusal } from "../../src/base/refusal.ts";
import { listResources } from "../../src/skills/files.ts";
import { parseSkill } from "../../src/skills/parse.ts";
import { renderCatalog } from "../../src/skills/prompt.ts";
import { Scanner } from "../../src/skills/scanner.ts";
import { shelf, skillFile } from "./shelf.ts";

const path = fileURLToPath(new URL("fixtures/forms", import.meta.url));
const { skills, problems } = await new Scanner([{ scope: "user", path }], {}).scan();
const skillIn = (folder) => skills.find((skill) => skill.folder.endsWith(`/${folder}`));
const said = (folder) =>
  problems.filter((problem) => problem.path.includes(`/${folder}/`)).map(({ message }) => message);
const parse = (source) => parseSkill(source, "plants", new Map());

describe("SKILL.md as people write it", () => {
  test.each(["block-scalar", "crlf", "bom", "lower-case", "title-case", "007", "preamble", "no-break"])(
    "%s reads like a plain file",
    (name) => {
      expect(skillIn(name)).toMatchObject({ name, description: "Waters the plants.", body: "Water them." });
      expect(said(name)).toEqual([]);
    },
  );

  test("keys outside the specification and inline JSON are kept", () => {
    expect(skillIn("extra-keys").frontmatter).toMatchObject({ version: "1.2.0", tags: ["garden", "home"] });
    expect(skillIn("inline-json").frontmatter.metadata).toEqual({ garden: { beds: 3 } });
  });

  test.each(["openclaw", "clawdbot", "moltbot", "clawdis"])(
    "needs under %s are reported, and hide nothing",
    (key) => {
      expect(skillIn(`needs-${key}`).needs).toEqual([
        "the program hose",
        "the program can or jug",
        "the environment variable TAP_KEY",
        "the operating system darwin",
      ]);
    },
  );

  test("a name that differs or is missing loads with a note", () => {
    expect(skillIn("other-name").name).toBe("Plant Care");
    expect(said("other-name")).toEqual([expect.stringContaining("differs from its folder")]);
    expect(skillIn("no-name").name).toBe("no-name");
    expect(said("no-name")).toEqual([expect.stringContaining("no name")]);
  });

  test("a skill inside a skill is the outer one's resource", () => {
    expect(skillIn("inner")).toBeUndefined();
    expect(listResources(skillIn("outer"))).toEqual(["inner/SKILL.md"]);
  });

  test("markup in a description is escaped in the catalog", () => {
    expect(renderCatalog([skillIn("markup")], 1000, "")).toContain(
      "<description>Waters &lt;ferns&gt; &amp; &lt;/description&gt; moss.</description>",
    );
  });

  test("colons, dashes and brackets in a value are text", () => {
    expect(skillIn("colon").description).toBe("Use when: the soil is dry, or: it is hot.");
    expect(skillIn("dashes")).toMatchObject({
      description: "Waters --- and feeds.",
      body: "Water them.\n\n---\n\nFeed them.",
    });
    expect(skillIn("hint").frontmatter["argument-hint"]).toBe("[bed] [litres]");
  });

  test.each([
    ["no-frontmatter", /no frontmatter/],
    ["no-description", /no description/],
    ["unclosed", /never ends/],
    ["latin-1", /utf-8/i],
  ])("%s is skipped, with its cause", (folder, cause) => {
    expect(skillIn(folder)).toBeUndefined();
    expect(said(folder)).toEqual([expect.stringMatching(cause)]);
  });

  test("a body of 1 MB loads, and a larger file costs no other", async () => {
    const { add, skills, names, problems } = shelf();
    add("mine", "huge", { body: "x".repeat(3e6) });
    add("mine", "large", { body: "x".repeat(1e6) });
    await skills.reload();
    expect(names()).toEqual(["large"]);
    expect(problems()).toEqual([expect.stringMatching(/huge.*over 2 MiB/)]);
  });
});

describe("the parser", () => {
  test.each([
    ["an unfinished quote", 'description: "Waters the\n', /not valid YAML.*line/],
    ["an unfinished list", "description: [waters\n", /not valid YAML/],
    ["a repeated key", "description: a\ndescription: b\n", /unique at line 3/],
    ["a list", "- a\n- b\n", /not a mapping/],
    ["an alias that holds itself", "description: a\nloop:\n  - &a [*a]\n", /not valid YAML/],
    ["endless frontmatter", `description: ${"x".repeat(20_000)}\n`, /over 8 KiB/],
  ])("refuses %s", (_what, yaml, cause) => {
    expect(() => parse(`---\n${yaml}---\n`)).toThrow(cause);
  });

  test("reads back any description that a YAML library writes, with either line ending", () => {
    const description = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => text.trim() !== "");
    fc.assert(
      fc.property(description, fc.constantFrom("\n", "\r\n"), (description, ending) => {
        const source = `---\n${stringify({ description })}---\nBody`.replaceAll("\n", ending);
        expect(parse(source)).toMatchObject({ description: description.trim(), body: "Body" });
      }),
    );
  });

  test("answers any frontmatter with a skill or a refusal", () => {
    const piece = fc.constantFrom(
      "description: ",
      "name: ",
      "metadata:",
      "nudgeloop: ",
      "\n",
      "  ",
      "- ",
      ..."[]{}\"'*&!|>:#a1",
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
        try {
          expect(parse(`---\n${pieces.join("")}\n---\n`).description).not.toBe("");
        } catch (error) {
          expect(error).toBeInstanceOf(Refusal);
        }
      }),
      { numRuns: 500 },
    );
  });
});

describe("routines", () => {
  const withRoutine = (yaml) => parse(skillFile("plants", { extra: `metadata:\n  nudgeloop: ${yaml}\n` }));
  const routine = "{schedule: every monday 9:00, class: Plants, text: Water them}";

  test.each([routine, `[${routine}]`, `{routines: [${routine}]}`, `|\n    routines: [${routine}]`])(
    "%s declares one",
    (yaml) => {
      expect(withRoutine(yaml).routines).toEqual([
        {
          recurrence: { kind: "weekly", every: 1, weekdays: [1], minute: 540 },
          actionClass: "plants",
          text: "Water them",
        },
      ]);
    },
  );

  test.each([
    ["{schedule: sometimes, class: a, text: b}", /schedule: expected a schedule such as/],
    ["{schedule: every 5 minutes, class: a, text: b}", /at most once an hour/],
    ["{schedule: every day 9:00, text: b}", /class: required/],
    ["{routine: []}", /routine: unknown key/],
  ])("%s is refused", (yaml, cause) => {
    expect(() => withRoutine(yaml)).toThrow(cause);
  });
});
