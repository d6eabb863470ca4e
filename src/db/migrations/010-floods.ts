function enqueue(row: "new" | "old", sign: 1 | -1): string {
  return `INSERT INTO backlogs VALUES (${row}.source, ${sign}) ON CONFLICT DO UPDATE SET queued = queued + ${sign};`;
}

export const floodsTables = `
  -- Whose turn a message takes: a token's, or that of a part of the bot.
  ALTER TABLE outbox ADD COLUMN source TEXT NOT NULL DEFAULT '';
  UPDATE outbox SET source = deliveries.source FROM message_items JOIN deliveries ON deliveries.id = delivery
  WHERE message = message_id;
  DROP INDEX outbox_in_order;
  CREATE INDEX outbox_in_order ON outbox (recipient, source, priority, id);

  CREATE INDEX messages_gathering ON messages (recipient, source) WHERE kind = 'fold' AND event_id IS NULL;
  CREATE INDEX messages_updating ON messages (replaces) WHERE replaces IS NOT NULL;

  -- How many of each sender's deliveries wait for the homeserver. Every submission asks.
  CREATE TABLE backlogs (source TEXT PRIMARY KEY, queued INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  INSERT INTO backlogs SELECT source, count(*) FROM deliveries WHERE state = 'queued' GROUP BY source;
  CREATE TRIGGER backlog_on_insert AFTER INSERT ON deliveries WHEN new.state = 'queued' BEGIN ${enqueue("new", 1)} END;
  CREATE TRIGGER backlog_on_delete AFTER DELETE ON deliveries WHEN old.state = 'queued' BEGIN ${enqueue("old", -1)} END;
  CREATE TRIGGER backlog_on_enter AFTER UPDATE OF state ON deliveries WHEN new.state = 'queued' AND old.state <> 'queued'
  BEGIN ${enqueue("new", 1)} END;
  CREATE TRIGGER backlog_on_leave AFTER UPDATE OF state ON deliveries WHEN old.state = 'queued' AND new.state <> 'queued'
  BEGIN ${enqueue("old", -1)} END;

  -- Ordinary nudges sent on the recipient's latest local day: of each class, and of all under the empty class.
  CREATE TABLE new_budgets (
    recipient TEXT NOT NULL,
    action_class TEXT NOT NULL,
    day INTEGER NOT NULL,
    sent INTEGER NOT NULL,
    PRIMARY KEY (recipient, action_class)
  ) STRICT, WITHOUT ROWID;
  INSERT INTO new_budgets SELECT recipient, '', day, sent FROM gate_budgets;
  DROP TABLE gate_budgets;
  ALTER TABLE new_budgets RENAME TO gate_budgets;

  -- The tokens that the configuration had at the last start.
  CREATE TABLE configured_tokens (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

  ALTER TABLE preferences ADD COLUMN paused_from INTEGER;
  ALTER TABLE preferences ADD COLUMN paused_until INTEGER;
  ALTER TABLE notices ADD COLUMN urgent INTEGER NOT NULL DEFAULT 0;
`;
