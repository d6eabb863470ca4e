import { count, lines } from "../base/text.ts";
import { print, sharedOptions, subcommand } from "./subcommand.ts";

export const mineCommand = subcommand("mine", "find rules in a file of agents' tool sequences")
  .argument("<file>", 'JSON Lines of {"actor": "…", "tools": ["…", "…"]}')
  .action(async (file: string) => {
    // Otherwise V8 lets the garbage of a large file grow to several times what the miner keeps.
    (await import("node:v8")).setFlagsFromString("--heap-growing-percent=50");
    const { describeHabit } = await import("../rules/describe.ts");
    const { habitJson } = await import("../agents/habit-json.ts");
    const { findHabits } = await import("../agents/mining/habits.ts");
    const { readTurns } = await import("../agents/mining/turn-file.ts");

    const { byActor, usable, skipped } = readTurns(file);
    const found = [...byActor].flatMap(([actor, turns]) =>
      findHabits(turns).map((habit) => ({ actor, habit })),
    );

    const rules = found.map(({ actor, habit }) => ({ actor, ...habitJson(habit) }));
    print(sharedOptions(mineCommand), { rules }, () =>
      lines(
        found.map(({ actor, habit }) => `${actor}: ${describeHabit(habit)}`).join("\n"),
        `${count(rules.length, "rule")} from ${count(usable, "sequence")} of ${count(byActor.size, "actor")}.`,
        skipped > 0 && `Skipped ${count(skipped, "turn")} that failed or had fewer than two tools.`,
      ),
    );
  });
