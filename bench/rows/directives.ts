import { toolSequenceInFile, whyUnusable } from "../../src/agents/inputs.ts";
import { findHabits, measure, triesOf } from "../../src/agents/mining/habits.ts";
import { readJsonLines } from "../../src/base/json-lines.ts";
import { sum } from "../../src/base/statistics.ts";
import { percent } from "../../src/base/text.ts";
import { describeHabit } from "../../src/rules/describe.ts";
import type { Habit } from "../../src/rules/directive.ts";
import {
  coinFlipperGetsProposal,
  habitIsFound,
  randomText,
  randomTurns,
  seeded,
  shareOf,
  shuffled,
  shuffledAgentGetsProposal,
} from "../../test/directives/simulation.ts";
import { live, sentOf, sentToEach, TEXTS, withWord } from "../../test/gate/simulation.ts";

const TRIALS = 500;
const THREE_CLASSES = ["weather", "news", "steps"];

function report(name: string, run: (random: () => number) => boolean): void {
  console.log(`${(100 * shareOf(TRIALS, run)).toFixed(1).padStart(5)}%  ${name}`);
}

function score(name: string, habits: Habit[], turns: string[][]): void {
  const measured = habits.map((habit) => measure(habit, turns));
  const right = sum(measured.map(({ count }) => count));
  const applied = sum(measured.map(({ of }) => of));
  const covered = turns.filter((tools) => habits.some((habit) => triesOf(habit, tools).includes(true)));
  console.log(
    `${name}: ${habits.length} rules, right ${right} of ${applied} times, in ${covered.length} of ${turns.length} turns`,
  );
  for (const habit of measured) console.log(`  ${describeHabit(habit)}`);
}

/** The baseline: the ten commonest pairs of steps in a row. */
function commonestPairs(turns: string[][]): Habit[] {
  const tools = [...new Set(turns.flat())];
  return tools
    .flatMap((tool) => tools.map((next) => measure({ after: [tool], next, within: "next" }, turns)))
    .sort((a, b) => b.count - a.count)
    .slice(0, 10);
}

function heldOut(file: string): void {
  const rows = readJsonLines(file, toolSequenceInFile);
  for (const actor of new Set(rows.map((row) => row.actor))) {
    const own = rows.filter((row) => row.actor === actor);
    const half = Math.floor(own.length / 2);
    const mined = own.slice(0, half).flatMap((row) => (whyUnusable(row) ? [] : [row.tools]));
    const later = own.slice(half).map(({ tools }) => tools);
    score("Baseline", commonestPairs(mined), later);
    score(`${actor}, on the second half`, findHabits(mined), later);
    const splits = Array.from({ length: 100 }, (_, seed) => shuffled([...mined, ...later], seeded(seed)));
    const measured = splits.flatMap((turns) =>
      findHabits(turns.slice(0, half)).map((habit) => measure(habit, turns.slice(half))),
    );
    const precision = sum(measured.map(({ count }) => count)) / sum(measured.map(({ of }) => of));
    console.log(`Precision over 100 random splits: ${percent(precision)}`);
    report(
      "shuffled, has a rule at the end",
      (random) => findHabits([...mined, ...later].map((tools) => shuffled(tools, random))).length > 0,
    );
    report("shuffled, ever gets a proposal", (random) =>
      shuffledAgentGetsProposal([...mined, ...later], random),
    );
  }
}

function gateSimulations(): void {
  const reportGate = (name: string, rows: { wanted: boolean }[]): void => {
    const [wanted, unwanted] = [rows.filter((row) => row.wanted), rows.filter((row) => !row.wanted)];
    console.log(
      `${name}: sends ${percent(sentOf(wanted))} of wanted, holds ${percent(1 - sentOf(unwanted))}`,
    );
  };
  for (const [kind, textOf] of Object.entries(TEXTS)) {
    const liking = (chance: number) => (random: () => number) => ({
      text: textOf(random),
      wanted: random() < chance,
    });
    reportGate(`Likes 70% at random, ${kind} text`, live(TRIALS, 300, 0.25, liking(0.7)));
    const counts = sentToEach(live(TRIALS, 12, 1, liking(0)));
    const mean = (sum(counts) / TRIALS).toFixed(1);
    console.log(`Dislikes all, ${kind} text: gets ${mean} of the first 12, at most ${Math.max(...counts)}`);
  }
  reportGate("Dislikes one word", live(TRIALS, 400, 0.25, withWord({ share: 0.3, isWanted: false })));
  reportGate("Likes only one word", live(TRIALS, 400, 0.25, withWord({ share: 0.1, isWanted: true })));
}

function simulations(): void {
  gateSimulations();
  for (const tools of [3, 12]) {
    report(`100 random turns of ${tools} tools: ever a proposal`, (random) =>
      shuffledAgentGetsProposal(randomTurns(100, tools, random), random),
    );
  }
  const settings = {
    "Gate off": { gate: false },
    "Gate on, digests rated": { gate: true, ratesDigests: true },
    "Gate on, digests unread": { gate: true },
  };
  for (const [title, setting] of Object.entries(settings)) {
    console.log(title);
    const coinFlippers = {
      "one class, any waking hour": {},
      "one class with varied text": { textOf: randomText },
      "three classes, two hours": { hours: [8, 18], classes: THREE_CLASSES },
    };
    for (const [name, options] of Object.entries(coinFlippers)) {
      report(`coin flips, ${name}: ever a proposal`, (random) =>
        coinFlipperGetsProposal({ ...options, ...setting }, random),
      );
    }
    const habits = {
      "8:00 against 18:00": { bad: [8], good: [18] },
      "7:00–10:00 against 17:00–20:00": { bad: [7, 8, 9], good: [17, 18, 19] },
      "8:00 against 18:00, beside two coin-flip classes": { bad: [8], good: [18], classes: THREE_CLASSES },
    };
    for (const [name, options] of Object.entries(habits)) {
      report(`habit, ${name}: found`, (random) => habitIsFound({ ...options, ...setting }, random));
    }
  }
}

/** How often the gate and the miners are right: in simulations, or on a file of tool sequences. */
export async function directives(_stage: unknown, { sequences }: { sequences?: string }): Promise<void> {
  if (sequences) heldOut(sequences);
  else simulations();
}
