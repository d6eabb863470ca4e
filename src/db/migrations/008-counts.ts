function countOne(column: "decision" | "outcome"): string {
  return `
    INSERT INTO counts VALUES ('${column}', new.${column}, 1) ON CONFLICT DO UPDATE SET total = total + 1;`;
}

/** Kept by triggers, so that the metrics count what was committed and nothing else. */
export const countsTables = `
  CREATE TABLE counts (
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    total INTEGER NOT NULL,
    PRIMARY KEY (name, value)
  ) STRICT, WITHOUT ROWID;

  CREATE TRIGGER count_first_decision AFTER INSERT ON nudges WHEN new.kind != 'logged'
  BEGIN ${countOne("decision")} END;
  CREATE TRIGGER count_later_decision AFTER UPDATE OF decision ON nudges WHEN new.decision != old.decision
  BEGIN ${countOne("decision")} END;
  CREATE TRIGGER count_first_outcome AFTER INSERT ON nudges WHEN new.outcome != 'pending' AND new.kind != 'logged'
  BEGIN ${countOne("outcome")} END;
  CREATE TRIGGER count_later_outcome AFTER UPDATE OF outcome ON nudges WHEN new.outcome NOT IN (old.outcome, 'pending')
  BEGIN ${countOne("outcome")} END;
`;
