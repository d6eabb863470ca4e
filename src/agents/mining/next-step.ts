import { getOrInsert } from "../../base/map.ts";
import { lowerBound } from "../../base/statistics.ts";
import type { Habit } from "../../rules/directive.ts";
import { Evidence, MIN_TURNS } from "./evidence.ts";
import { type Rank, type RankedTurn, Uses } from "./ranked-turn.ts";

/** One or two steps in a row, and the step that usually came after them. */
class Context extends Evidence {
  seen = 0;
  /** How often the turn ended here. */
  ended = 0;
  follower: Rank = -1;
  #lead = 0;
  /** In how many turns the follower came. */
  turns = 0;
  lastTurn?: RankedTurn;

  constructor(
    readonly step: Rank,
    readonly earlier?: Rank,
  ) {
    super();
  }

  get isTested(): boolean {
    return this.seen - this.ended >= MIN_TURNS;
  }

  /** Boyer and Moore's vote: if any follower has a majority, it is the one that remains. */
  vote(next: Rank | undefined): void {
    this.seen++;
    if (next === undefined) this.ended++;
    else {
      if (this.#lead === 0) this.follower = next;
      this.#lead += next === this.follower ? 1 : -1;
    }
  }

  /** The chance that the follower comes next, if the rest of the turn and its end are shuffled. */
  chanceIn(uses: Uses): number {
    const { step, earlier, follower } = this;
    const left = uses.of(follower) - Number(follower === earlier);
    return left / (uses.total - uses.of(step) + Number(earlier === undefined));
  }
}

interface Tool {
  alone: Context;
  /** The contexts of two steps that end with it, by their first step. */
  longer: Map<Rank, Context>;
  /** How often each common tool came next. */
  followers: Map<Rank, number>;
}

/** Habits of the form "after this step, or these two, comes that one". */
export class NextStepMiner {
  readonly #names: string[];
  readonly #tools: Tool[];

  constructor(turns: RankedTurn[], names: string[]) {
    this.#names = names;
    this.#tools = names.map((_, rank) => ({
      alone: new Context(rank),
      longer: new Map(),
      followers: new Map(),
    }));
    for (const { steps } of turns) this.#walk(steps, (context, next) => context.vote(next));
    const [byCall, byStep] = [new Uses(names.length), new Uses(names.length)];
    for (const turn of turns) this.#weigh(turn, byCall, byStep);
  }

  get tested(): number {
    return this.#tools
      .flatMap(({ alone, longer }) => [alone, ...longer.values()])
      .filter(({ isTested }) => isTested).length;
  }

  /** A context of two steps must say more than its last step does alone. */
  habits(tested: number): Habit[] {
    return this.#tools.flatMap(({ alone, longer, followers }) => {
      const own = isHabit(alone, tested) ? alone : undefined;
      const saysMore = (context: Context): boolean =>
        context.follower !== own?.follower &&
        lowerBound(context) > (followers.get(context.follower) ?? 0) / alone.of;
      const others = [...longer.values()].filter((context) => isHabit(context, tested) && saysMore(context));
      return (own ? [own, ...others] : others).map((context) => this.#habitOf(context));
    });
  }

  #habitOf({ earlier, step, follower, hits, of }: Context): Habit {
    const nameOf = (rank: Rank): string => this.#names[rank] ?? "";
    const after = earlier === undefined ? [step] : [earlier, step];
    return { after: after.map(nameOf), next: nameOf(follower), within: "next", count: hits, of };
  }

  #weigh(turn: RankedTurn, byCall: Uses, byStep: Uses): void {
    byCall.count(turn.calls);
    byStep.count(turn.steps);
    this.#walk(turn.steps, (context, next, { alone, followers }) => {
      // In a turn of two steps, only not coming last tells an order from chance. So the turn's end is a try too.
      const chance = Math.max(context.chanceIn(byCall), context.chanceIn(byStep));
      if (chance > 0) context.couldHold(chance);
      if (next === undefined) return;
      if (context === alone && next >= 0) followers.set(next, (followers.get(next) ?? 0) + 1);
      context.of++;
      if (next !== context.follower) return;
      context.hits++;
      if (context.lastTurn !== turn) context.turns++;
      context.lastTurn = turn;
    });
  }

  #walk(steps: Rank[], visit: (context: Context, next: Rank | undefined, tool: Tool) => void): void {
    let earlier = -1;
    steps.forEach((step, index) => {
      const tool = step >= 0 && this.#tools[step];
      if (tool) visit(tool.alone, steps[index + 1], tool);
      if (tool && earlier >= 0)
        visit(
          getOrInsert(tool.longer, earlier, () => new Context(step, earlier)),
          steps[index + 1],
          tool,
        );
      earlier = step;
    });
  }
}

/** The follower must also be commoner than ending the turn, or it is bad advice. */
function isHabit(context: Context, tested: number): boolean {
  const { follower, turns, hits, ended } = context;
  return follower >= 0 && turns >= MIN_TURNS && hits > ended && context.isConvincing("next", tested);
}
