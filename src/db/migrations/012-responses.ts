export const responsesTables = `
  CREATE INDEX nudges_by_answerer ON nudges (response ->> '$.answer.by') WHERE response IS NOT NULL;
  CREATE INDEX nudges_by_acknowledger ON nudges (response ->> '$.acknowledged.by') WHERE response IS NOT NULL;
  CREATE INDEX shown_alerts ON deliveries (action_class, shown_at) WHERE kind = 'alert' AND shown_at IS NOT NULL;

  -- A row loses its room once its nudge waits for nothing more.
  CREATE TABLE open_deliveries (
    delivery INTEGER PRIMARY KEY REFERENCES deliveries ON DELETE CASCADE,
    room_id TEXT
  ) STRICT;
  CREATE INDEX open_deliveries_by_room ON open_deliveries (room_id);

  CREATE TABLE events (
    cursor INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    nudge INTEGER NOT NULL REFERENCES nudges ON DELETE CASCADE,
    type TEXT NOT NULL,
    person TEXT,
    at INTEGER NOT NULL,
    quotes TEXT,
    details TEXT NOT NULL
  ) STRICT;
  CREATE INDEX events_by_source ON events (source);
  CREATE INDEX events_by_nudge ON events (nudge);
  CREATE INDEX events_by_quote ON events (quotes) WHERE quotes IS NOT NULL;

  CREATE TABLE callbacks (
    id TEXT PRIMARY KEY,
    nudge INTEGER NOT NULL REFERENCES nudges ON DELETE CASCADE,
    person TEXT,
    is_answer INTEGER NOT NULL,
    request TEXT NOT NULL,
    deadline INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX callbacks_by_nudge ON callbacks (nudge);

  -- The requests that a question's choices make, until it is over.
  CREATE TABLE choice_requests (
    nudge INTEGER NOT NULL REFERENCES nudges ON DELETE CASCADE,
    label TEXT NOT NULL,
    request TEXT NOT NULL,
    PRIMARY KEY (nudge, label)
  ) STRICT;
`;
