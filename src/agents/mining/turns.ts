import { getOrInsert } from "../../base/map.ts";

/** The tools of each turn, in the order in which they ran. The miner reads them twice. */
export type Turns = Iterable<string[]>;

/** Up to this many different tools are counted exactly. */
const COUNTERS = 50_000;

/** A run of one tool is one step: how many files a task needs says nothing of the agent's habits. */
export function stepsOf<Tool>(tools: Tool[]): Tool[] {
  return tools.filter((tool, index) => index === 0 || tool !== tools[index - 1]);
}

/** The tools of at least `least` turns, commonest first. Misra and Gries's algorithm bounds the memory. */
export function commonTools(turns: Turns, least: number): string[] {
  const counters = new Map<string, { turns: number; lastTurn: number }>();
  let turn = 0;
  for (const tools of turns) {
    turn++;
    for (const tool of tools) {
      const counter = getOrInsert(counters, tool, () => ({ turns: 0, lastTurn: 0 }));
      if (counter.lastTurn !== turn) counter.turns++;
      counter.lastTurn = turn;
      if (counters.size > COUNTERS)
        for (const [name, each] of counters) if (--each.turns === 0) counters.delete(name);
    }
  }
  return [...counters]
    .filter(([, counter]) => counter.turns >= least)
    .sort(([, a], [, b]) => b.turns - a.turns)
    .map(([tool]) => tool);
}
