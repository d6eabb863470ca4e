export const alertsTables = `
  CREATE TABLE alerts (
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    began_at INTEGER NOT NULL,
    name TEXT NOT NULL,
    line TEXT NOT NULL,
    -- The message that announced it, and the newest that repeated it.
    first_nudge TEXT NOT NULL REFERENCES nudges (id) ON DELETE CASCADE,
    last_nudge TEXT NOT NULL REFERENCES nudges (id) ON DELETE CASCADE,
    notified_at INTEGER NOT NULL,
    resolved_at INTEGER,
    seen_at INTEGER NOT NULL,
    UNIQUE (source, target, fingerprint, began_at)
  ) STRICT;

  CREATE INDEX alerts_by_first_nudge ON alerts (first_nudge);
  CREATE INDEX alerts_by_last_nudge ON alerts (last_nudge);
  CREATE INDEX alerts_by_age ON alerts (seen_at);
`;
