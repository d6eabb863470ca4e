import type { Db } from "../../db/db.ts";
import type { Agent } from "../../directives/directive.ts";
import { KEPT_SEQUENCES, SequenceLog } from "../../directives/sequences.ts";
import type { ItemOf } from "../export/format.ts";
import type { Summary } from "./summary.ts";

interface Turn {
  at: number;
  /** As JSON. */
  tools: string;
}

/** Merges each agent's turns with those that are here, by time, so that old turns never push newer ones out. */
export class SequenceImporter {
  #agent: Agent | undefined;
  #turns: Turn[] = [];

  constructor(private readonly parts: { db: Db; summary: Summary }) {}

  add({ token, actor, at, tools }: ItemOf<"sequence">): void {
    if (token !== this.#agent?.token || actor !== this.#agent.actor) this.flush();
    this.#agent = { token, actor };
    this.#turns.push({ at, tools: JSON.stringify(tools) });
  }

  /** Stores the turns of the agent that was named last. */
  flush(): void {
    const { db, summary } = this.parts;
    const agent = this.#agent;
    if (!agent) return;
    const turns = this.#turns.splice(0);
    const before = this.#stored(agent);
    const fresh = without(turns, before);
    if (fresh.length > 0) {
      db.sql("DELETE FROM tool_sequences WHERE token = :token AND actor = :actor").run(agent);
      const log = new SequenceLog({ db });
      const merged = [...fresh, ...before].sort((a, b) => a.at - b.at).slice(-KEPT_SEQUENCES);
      for (const { at, tools } of merged) log.record(agent, JSON.parse(tools), at);
    }
    const added = without(this.#stored(agent), before).length;
    summary.added.add("sequence", added);
    summary.unchanged.add("sequence", turns.length - fresh.length);
    summary.remark("old_sequences", fresh.length - added);
  }

  #stored(agent: Agent): Turn[] {
    return this.parts.db
      .sql<Turn>("SELECT at, tools FROM tool_sequences WHERE token = :token AND actor = :actor ORDER BY id")
      .all(agent);
  }
}

/** Two turns can be alike to the millisecond, so each of `others` cancels only one. */
function without(turns: Turn[], others: Turn[]): Turn[] {
  const left = new Map<string, number>();
  for (const { at, tools } of others) left.set(at + tools, (left.get(at + tools) ?? 0) + 1);
  return turns.filter(({ at, tools }) => {
    const matches = left.get(at + tools) ?? 0;
    if (matches > 0) left.set(at + tools, matches - 1);
    return matches === 0;
  });
}
