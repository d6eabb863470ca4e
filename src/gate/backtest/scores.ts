/** A score is null when the rows cannot give it, as when nobody ever accepted a nudge. */
export interface Scores {
  /** The share of the other nudges below the highest threshold that keeps 90% of the accepted ones. */
  w90: number | null;
  auc: number | null;
  log_loss: number | null;
}

/** Scores the chances given to accepted nudges against those given to the others. */
export function score(accepted: number[], others: number[]): Scores {
  const sorted = Float64Array.from(accepted).sort();
  const cut = sorted[Math.floor(sorted.length / 10)];
  const loss = sum(accepted, (p) => -Math.log(p)) + sum(others, (p) => -Math.log(1 - p));
  return {
    w90: cut === undefined ? null : share(others.filter((p) => p < cut).length, others.length),
    auc: share(wins(sorted, Float64Array.from(others).sort()), accepted.length * others.length),
    log_loss: share(loss, accepted.length + others.length),
  };
}

export function share(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

/** The pairs in which the accepted nudge has the higher chance, with a tie as a half. Both lists are sorted. */
function wins(accepted: Float64Array, others: Float64Array): number {
  let [below, notAbove, total] = [0, 0, 0];
  for (const chance of accepted) {
    while ((others[below] ?? Number.POSITIVE_INFINITY) < chance) below++;
    while ((others[notAbove] ?? Number.POSITIVE_INFINITY) <= chance) notAbove++;
    total += (below + notAbove) / 2;
  }
  return total;
}

function sum(chances: number[], term: (chance: number) => number): number {
  return chances.reduce((total, chance) => total + term(chance), 0);
}
