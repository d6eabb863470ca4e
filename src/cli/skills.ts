import type { Command } from "commander";
import { print, repeatable, sharedOptions, subcommand } from "./subcommand.ts";

interface Options {
  dir?: string[];
  token?: string;
  task?: string;
  contextUsed?: string;
}

function reading(name: string, description: string): Command {
  return subcommand(name, description).option(
    "--dir <folder>",
    "read only this folder, with no configuration (may be repeated)",
    repeatable,
  );
}

const list = reading("list", "list the skills that agents see, and the files that have problems").action(
  async ({ dir }: Options, command: Command) => {
    const options = sharedOptions(command);
    const { listing, renderListing } = await import("./skills-report.ts");
    const { loadCatalog, settingsFor } = await import("./skills-source.ts");
    print(options, listing(await loadCatalog(await settingsFor(dir, options.config))), renderListing);
  },
);

const validate = reading("validate", "check skills strictly against the Agent Skills specification")
  .argument("[paths...]", "skill folders, SKILL.md files, or folders of skills")
  .action(async (paths: string[], { dir = [] }: Options, command: Command) => {
    const options = sharedOptions(command);
    const { renderValidation } = await import("./skills-report.ts");
    const { validatePaths } = await import("./skills-source.ts");
    const skills = await validatePaths([...paths, ...dir], options.config);
    const valid = skills.every(({ violations }) => violations.length === 0);
    print(options, { valid, skills }, renderValidation);
    if (!valid) process.exitCode = 1;
  });

const prompt = reading("prompt", "print the catalog and the pre-activated skills, as an agent gets them")
  .option("--token <name>", "as this token's agents get them")
  .option("--task <text>", "what the agent is about to do")
  .option("--context-used <share>", "how full its context is, such as 0.5 or 50%")
  .action(async ({ dir, token, task, contextUsed: written = "0" }: Options, command: Command) => {
    const options = sharedOptions(command);
    const { parseOrRefuse } = await import("../base/parse.ts");
    const { contextUsed, skillsPrompt } = await import("../skills/prompt.ts");
    const { loadCatalog, settingsFor } = await import("./skills-source.ts");
    const situation = { task, contextUsed: parseOrRefuse(contextUsed, written, "--context-used") };
    const text = skillsPrompt(await loadCatalog(await settingsFor(dir, options.config), token), situation);
    if (text || options.json) print(options, { prompt: text }, () => text);
  });

export const skillsSubcommand = subcommand("skills", "list, validate and preview skills")
  .addCommand(list)
  .addCommand(validate)
  .addCommand(prompt);
