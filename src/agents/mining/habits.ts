import type { Habit } from "../../rules/directive.ts";
import { MIN_TURNS } from "./evidence.ts";
import { AS_RELIABLE, LaterInTurnMiner } from "./later-in-turn.ts";
import { NextStepMiner } from "./next-step.ts";
import { rankTurns } from "./ranked-turn.ts";
import { commonTools, stepsOf, type Turns } from "./turns.ts";

/** Only an agent's commonest tools can be part of a habit, as pairs of tools grow with their square. */
const TOOLS = { next: 500, turn: 40 };

type Statement = Omit<Habit, "count" | "of">;

/** One agent's habits that usually hold and that chance does not explain, the best supported first. */
export function findHabits(turns: Turns): Habit[] {
  const tools = commonTools(turns, MIN_TURNS).slice(0, TOOLS.next);
  if (tools.length < 2) return [];
  const ranked = rankTurns(turns, tools);
  const miners = [new NextStepMiner(ranked, tools), new LaterInTurnMiner(ranked, tools.slice(0, TOOLS.turn))];
  const tested = miners.reduce((total, miner) => total + miner.tested, 0);
  const best = new Map<string, Habit>();
  for (const habit of miners.flatMap((miner) => miner.habits(tested))) {
    // Of two habits about the same tools, "next" says more, so "later" must be clearly more reliable.
    const key = JSON.stringify([habit.after, habit.next]);
    const rival = best.get(key);
    if (!rival || habit.count / habit.of > rival.count / rival.of + AS_RELIABLE) best.set(key, habit);
  }
  return [...best.values()].sort((a, b) => b.count - a.count);
}

/** For each time that the habit applied in a turn, whether it held. */
export function triesOf({ after, next, within }: Statement, tools: string[]): boolean[] {
  const steps = stepsOf(tools);
  const endsContext = (index: number): boolean =>
    after.every((tool, offset) => steps[index - after.length + 1 + offset] === tool);
  if (within === "next")
    return steps.slice(1).flatMap((step, index) => (endsContext(index) ? step === next : []));
  const last = steps.findLastIndex((_, index) => endsContext(index));
  return last < 0 ? [] : [steps.includes(next, last + 1)];
}

/** The present figures for a rule. */
export function measure({ after, next, within }: Statement, turns: string[][]): Habit {
  const tries = turns.flatMap((tools) => triesOf({ after, next, within }, tools));
  return { after, next, within, count: tries.filter(Boolean).length, of: tries.length };
}
