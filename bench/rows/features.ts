import { BareBot } from "../support/bare-bot.ts";
import { figure, millisecondsOf, report, sideBySide } from "../support/measure.ts";
import type { Stage } from "../support/stage.ts";
import type { Case } from "./features/case.ts";
import { FILES } from "./features/files.ts";
import { FOLDING } from "./features/folding.ts";
import { FORMATS } from "./features/formats.ts";
import { QUESTIONS } from "./features/questions.ts";
import { WORDS } from "./features/words.ts";

const GROWTH = 10;
const ROUNDS = 5;

/** Each feature through each of its interfaces, small and at ten times the size. A ratio well over 10 is a fault. */
export async function features(stage: Stage): Promise<void> {
  for (const each of [...FOLDING, ...WORDS, ...QUESTIONS, ...FILES, ...FORMATS]) await compare(stage, each);
}

async function compare(stage: Stage, { name, size: full, unit, prepare }: Case): Promise<void> {
  const size = stage.size(full);
  const bots = [await BareBot.start(stage.folder), await BareBot.start(stage.folder)];
  try {
    const [small, large] = [await prepare(bots[0], size), await prepare(bots[1], GROWTH * size)];
    for (const way of Object.keys(small)) {
      const times = await sideBySide(stage.size(ROUNDS), {
        small: () => millisecondsOf(small[way]),
        large: () => millisecondsOf(large[way]),
      });
      report(`${name}, ${way}`, {
        [`${figure(size)} ${unit}`]: figure(times.small, " ms"),
        [`${figure(GROWTH * size)} ${unit}`]: figure(times.large, " ms"),
        ratio: figure(times.large / times.small, "×"),
      });
    }
  } finally {
    for (const bot of bots) await bot.close();
  }
}
