import { HOUR } from "../../src/base/time/clock.ts";
import { predict } from "../../src/gate/backtest/replay.ts";
import { pick, randomText, seeded } from "../directives/simulation.ts";
import { MONDAY_NOON } from "./setup.ts";

/**
 * Sends each person a nudge every three hours, of which they rate the share `rated`. `next` makes up each nudge.
 * Each row that it returns says whether the nudge was wanted and whether it was sent.
 */
export function live(people, nudges, rated, next) {
  const random = seeded(people);
  const rows = Array.from({ length: people * nudges }, (_, index) => {
    const { text, wanted } = next(random);
    const outcome = random() >= rated ? "ignored" : wanted ? "accepted" : "dismissed";
    const [at, recipient] = [MONDAY_NOON + (index % nudges) * 3 * HOUR, `p${Math.floor(index / nudges)}`];
    return { index, at, recipient, actionClass: "news", outcome, zone: "+00:00", text, wanted };
  });
  return predict(rows).map(({ decision }, index) => ({ ...rows[index], sent: decision === "send" }));
}

export function sentOf(rows) {
  return rows.filter(({ sent }) => sent).length / rows.length;
}

/** How many nudges each person got. */
export function sentToEach(rows) {
  const people = [...new Set(rows.map(({ recipient }) => recipient))];
  return people.map((person) => rows.filter(({ recipient, sent }) => sent && recipient === person).length);
}

const STOCK = Array.from({ length: 80 }, (_, seed) => {
  const random = seeded(seed);
  return `${randomText(random)} ${randomText(random)}`;
});

/** In a stock text, two unlucky 👎 fall on many words at once. */
export const TEXTS = {
  no: () => "",
  "the same": () => "Rain at five",
  varied: randomText,
  stock: (random) => pick(STOCK, random),
};

/** A nudge of varied text, of which `share` have one more word, which decides whether it is wanted. */
export function withWord({ share, isWanted }) {
  return (random) => {
    const hasWord = random() < share;
    return { text: `${randomText(random)} ${hasWord ? "newsletter" : ""}`, wanted: hasWord === isWanted };
  };
}
