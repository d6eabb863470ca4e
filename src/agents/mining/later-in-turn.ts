import { share, sum } from "../../base/statistics.ts";
import type { Habit } from "../../rules/directive.ts";
import { beatsChance, Evidence, MIN_TURNS } from "./evidence.ts";
import { type Rank, type RankedTurn, Uses } from "./ranked-turn.ts";

const NEARLY_ALWAYS = 0.9;
/** A habit with a share that is lower by no more than this is as reliable. */
export const AS_RELIABLE = 0.05;

class Tool {
  /** By the rank of the later tool. */
  pairs: Pair[] = [];
  /** How many of all steps it is. */
  steps = 0;
  /** How many turns went on for each number of steps after its last use. */
  readonly remainders = new Map<number, number>();
  /** Where it came last in the turn at hand. */
  place = 0;

  constructor(
    readonly name: string,
    readonly rank: Rank,
  ) {}
}

/** "After the last use of `first` in a turn, `later` still runs." */
class Pair extends Evidence {
  /** The turns in which it held, each with the place of `first`. */
  readonly held = new Map<RankedTurn, number>();

  constructor(
    readonly first: Tool,
    readonly later: Tool,
  ) {
    super();
  }
}

/** Habits of the form "after this step, that one comes before the turn ends". */
export class LaterInTurnMiner {
  readonly #turns: RankedTurn[];
  readonly #tools: Tool[];
  readonly #candidates: Pair[];
  #steps = 0;

  constructor(turns: RankedTurn[], names: string[]) {
    this.#turns = turns;
    this.#tools = names.map((name, rank) => new Tool(name, rank));
    for (const first of this.#tools) first.pairs = this.#tools.map((later) => new Pair(first, later));
    const [byCall, byStep] = [new Uses(names.length), new Uses(names.length)];
    for (const turn of turns) this.#weigh(turn, byCall, byStep);
    this.#candidates = this.#tools.flatMap(({ pairs }) => pairs.filter(({ hits }) => hits >= MIN_TURNS));
    for (const pair of this.#candidates) pair.of = sum([...pair.first.remainders.values()]);
  }

  get tested(): number {
    return this.#candidates.length;
  }

  /** A common tool comes after any early one, and that is no habit. */
  habits(tested: number): Habit[] {
    const found = this.#candidates.filter(
      (pair) => pair.isConvincing("turn", tested) && beatsChance(pair, this.#chanceByFrequency(pair), tested),
    );
    if (found.length > 0) for (const turn of this.#turns) this.#noteHeld(turn, found);
    return found
      .filter((pair) => !found.some((other) => explains(other, pair)))
      .map(({ first, later, hits, of }) => ({
        after: [first.name],
        next: later.name,
        within: "turn",
        count: hits,
        of,
      }));
  }

  #weigh(turn: RankedTurn, byCall: Uses, byStep: Uses): void {
    byCall.count(turn.calls);
    byStep.count(turn.steps);
    this.#steps += turn.steps.length;
    const used = this.#locate(turn);
    for (const first of used) {
      const remainder = turn.steps.length - first.place - 1;
      first.remainders.set(remainder, (first.remainders.get(remainder) ?? 0) + 1);
      first.steps += byStep.of(first.rank);
      for (const later of used) {
        const pair = first.pairs[later.rank];
        if (!pair || later === first) continue;
        pair.couldHold(Math.max(chanceByOrder(pair, byCall), chanceByOrder(pair, byStep)));
        if (later.place > first.place) pair.hits++;
      }
    }
  }

  /** The chance that it holds if the steps after `first` are drawn from all of the agent's steps. */
  #chanceByFrequency({ first, later, of }: Pair): number {
    const miss = 1 - later.steps / this.#steps;
    return sum([...first.remainders].map(([remainder, turns]) => turns * (1 - miss ** remainder))) / of;
  }

  #noteHeld(turn: RankedTurn, pairs: Pair[]): void {
    const used = this.#locate(turn);
    for (const { first, later, held } of pairs)
      if (used.includes(first) && used.includes(later) && later.place > first.place)
        held.set(turn, first.place);
  }

  /** The tools of a turn, each with its `place` set. */
  #locate({ steps }: RankedTurn): Tool[] {
    const used: Tool[] = [];
    steps.forEach((rank, place) => {
      const tool = rank >= 0 && this.#tools[rank];
      if (!tool) return;
      tool.place = place;
      if (!used.includes(tool)) used.push(tool);
    });
    return used;
  }
}

/** The chance that, of all the uses of a pair's two tools in random order, the last is one of the later tool. */
function chanceByOrder({ first, later }: Pair, uses: Uses): number {
  return uses.of(later.rank) / (uses.of(first.rank) + uses.of(later.rank));
}

/**
 * Tests that end every turn come after every other tool, and one rule is enough to say so. `other` makes `pair`
 * needless if it is as reliable, and either lies between that pair's tools or holds in those turns and many more.
 */
function explains(other: Pair, pair: Pair): boolean {
  if (other === pair || other.later !== pair.later || share(other) < share(pair) - AS_RELIABLE) return false;
  const isBroader = other.hits >= 1.5 * pair.hits;
  const covered = [...pair.held].filter(
    ([turn, place]) => (other.held.get(turn) ?? -1) > (isBroader ? -1 : place),
  );
  return covered.length >= NEARLY_ALWAYS * pair.hits;
}
