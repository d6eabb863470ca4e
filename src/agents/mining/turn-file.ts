import { readJsonLines } from "../../base/json-lines.ts";
import { getOrInsert } from "../../base/map.ts";
import { toolSequenceInFile, whyUnusable } from "../inputs.ts";
import type { Turns } from "./turns.ts";

/** Keeps each turn as one string, a tool a line. A string for each tool would take several times the memory. */
class PackedTurns implements Turns {
  readonly packed: string[] = [];

  *[Symbol.iterator](): Generator<string[]> {
    for (const turn of this.packed) yield turn.split("\n");
  }
}

const packedTurn = toolSequenceInFile.transform((turn) => ({
  actor: turn.actor,
  packed: whyUnusable(turn) ? undefined : turn.tools.join("\n"),
}));

/** The turns in a file of tool sequences or in an export, and how many of them the miner can use. */
export function readTurns(file: string): { byActor: Map<string, Turns>; usable: number; skipped: number } {
  const rows = readJsonLines(file, packedTurn, ({ nudgeloop }) => nudgeloop === "sequence");
  const byActor = new Map<string, PackedTurns>();
  let usable = 0;
  for (const { actor, packed } of rows) {
    if (packed === undefined) continue;
    getOrInsert(byActor, actor, () => new PackedTurns()).packed.push(packed);
    usable++;
  }
  return { byActor, usable, skipped: rows.length - usable };
}
