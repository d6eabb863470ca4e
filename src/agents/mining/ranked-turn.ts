import { stepsOf } from "./turns.ts";

/** A tool's place in the list of an agent's common tools. Any other tool has a negative one. */
export type Rank = number;

/** A turn in numbers, which the miners can count in arrays. Looking up names would take most of their time. */
export interface RankedTurn {
  calls: Rank[];
  steps: Rank[];
}

export function rankTurns(turns: Iterable<string[]>, commonTools: string[]): RankedTurn[] {
  const ranks = new Map(commonTools.map((tool, rank) => [tool, rank]));
  return Array.from(turns, (tools) => {
    let rare = 0;
    const calls = tools.map((tool, index) => ranks.get(tool) ?? (tool === tools[index - 1] ? rare : --rare));
    const steps = stepsOf(calls);
    return { calls, steps: steps.length < calls.length ? steps : calls };
  });
}

/** How often each of the commonest tools comes in one turn. One of these serves turn after turn. */
export class Uses {
  readonly #counts: Uint32Array;
  total = 0;

  constructor(tools: number) {
    this.#counts = new Uint32Array(tools);
  }

  count(order: Rank[]): void {
    this.#counts.fill(0);
    this.total = order.length;
    for (const tool of order)
      if (tool >= 0 && tool < this.#counts.length) this.#counts[tool] = this.of(tool) + 1;
  }

  of(tool: Rank): number {
    return tool < 0 ? 0 : (this.#counts[tool] ?? 0);
  }
}
