/** The key of the line of `totals` that counts the delivery in `row`. */
function lineOf(row: "new" | "old"): string {
  return `coalesce(${row}.recipient, ''), coalesce(${row}.room_id, ''), ${row}.target IS NOT ${row}.room_id,
    ${row}.source, ${row}.action_class`;
}

/** Adds `sign` times the delivery in `row` to its line of `totals`. */
function tally(row: "new" | "old", sign: 1 | -1): string {
  return `
    INSERT INTO totals VALUES (
      ${lineOf(row)},
      ${sign}, ${sign} * (${row}.outcome = 'pending'), ${sign} * (${row}.outcome = 'not_sent'))
    ON CONFLICT DO UPDATE SET
      total = total + excluded.total, pending = pending + excluded.pending, not_sent = not_sent + excluded.not_sent;`;
}

const STAYS = "(new.recipient, new.room_id, new.target) IS (old.recipient, old.room_id, old.target)";

/** How much a change of outcome adds to the count of this one. */
function gain(outcome: "pending" | "not_sent"): string {
  return `(new.outcome = '${outcome}') - (old.outcome = '${outcome}')`;
}

function countOne(column: "decision" | "outcome"): string {
  return `INSERT INTO counts VALUES ('${column}', new.${column}, 1) ON CONFLICT DO UPDATE SET total = total + 1;`;
}

/** These go first, so that the new tables can use their pages. */
const OLD_INDEXES = [
  "nudges_by_event",
  "nudges_to_review",
  "nudges_of_recipient",
  "shown_by_recipient",
  "shown_by_room",
  "shown_by_skill",
  "settled_by_source",
  "signals_by_event",
].map((name) => `DROP INDEX ${name};\n`);

const TABLES = `
  CREATE TABLE new_nudges (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,
    key TEXT,
    key_used_at INTEGER,
    request TEXT NOT NULL,
    response TEXT
  ) STRICT;

  CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    nudge INTEGER NOT NULL REFERENCES nudges ON DELETE CASCADE,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    action_class TEXT NOT NULL,
    skill TEXT COLLATE NOCASE,
    target TEXT,
    addressee TEXT,
    recipient TEXT,
    room_id TEXT,
    state TEXT NOT NULL CHECK (state = 'queued' OR state = 'open' OR state = 'closed' OR state = 'erased'
      OR state = 'scheduled' OR state = 'deferred' OR state = 'held' OR state = 'unseen' OR state = 'reported'
      OR state = 'dropped'),
    decision TEXT NOT NULL,
    outcome TEXT NOT NULL,
    unrated TEXT NOT NULL,
    sent_at INTEGER,
    shown_at INTEGER,
    settled_at INTEGER,
    response_kind TEXT,
    responded_at INTEGER,
    reason TEXT NOT NULL,
    reply_text TEXT
  ) STRICT;

  CREATE TABLE snoozes (
    delivery INTEGER NOT NULL REFERENCES deliveries ON DELETE CASCADE,
    person TEXT NOT NULL,
    until INTEGER NOT NULL,
    PRIMARY KEY (delivery, person)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    recipient TEXT,
    addressee TEXT,
    part INTEGER NOT NULL DEFAULT 0,
    replaces INTEGER,
    proposal TEXT REFERENCES directives ON DELETE CASCADE,
    room_id TEXT,
    event_id TEXT,
    sent_at INTEGER,
    position INTEGER,
    author TEXT,
    source TEXT,
    size INTEGER NOT NULL DEFAULT 0,
    requested INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  CREATE TABLE message_items (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    number INTEGER NOT NULL,
    delivery INTEGER NOT NULL REFERENCES deliveries ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    PRIMARY KEY (message, delivery)
  ) STRICT, WITHOUT ROWID;

  -- Replies to messages with numbered items. An edit does not say what its original answered.
  CREATE TABLE list_replies (
    event_id TEXT PRIMARY KEY,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    sender TEXT NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE jobs (
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    owner TEXT NOT NULL DEFAULT '',
    due_at INTEGER NOT NULL,
    planned_at INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (kind, subject)
  ) STRICT, WITHOUT ROWID;

  -- The number of each person's newest reminder, so that none is used twice.
  CREATE TABLE reminder_numbers (person TEXT PRIMARY KEY, number INTEGER NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE new_erasures (
    id INTEGER PRIMARY KEY,
    person TEXT NOT NULL,
    everything INTEGER NOT NULL,
    asked_at INTEGER NOT NULL,
    repeated INTEGER NOT NULL DEFAULT 0,
    erased INTEGER NOT NULL DEFAULT 0,
    done INTEGER NOT NULL DEFAULT 0
  ) STRICT;
`;

const IS_ORIGINAL = "source <> 'chat:snooze'";

/** A snoozed nudge used to come back as a copy, whose key is the original's id. */
const SNOOZES = `
  CREATE TEMP TABLE copies AS
  SELECT copy.*, original.seq AS original FROM nudges AS copy LEFT JOIN nudges AS original ON original.id = copy.key
  WHERE copy.source = 'chat:snooze';

  -- One that still waits, and whose original was forgotten, goes on as the reminder that it is.
  UPDATE nudges SET source = 'chat:reminder', key = NULL
  WHERE seq IN (SELECT seq FROM copies WHERE original IS NULL AND state IN ('scheduled', 'queued'));
  DELETE FROM copies WHERE original IS NULL;
  DELETE FROM totals WHERE NOT ${IS_ORIGINAL};
  INSERT INTO totals SELECT ${lineOf("old")}, 1, 1, 0 FROM nudges AS old
  WHERE source = 'chat:reminder' AND send_at IS NOT NULL AND state IN ('scheduled', 'queued')
  ON CONFLICT DO UPDATE SET total = total + 1, pending = pending + 1;

  INSERT INTO snoozes SELECT original, recipient, max(send_at) FROM copies GROUP BY 1, 2;
  INSERT OR IGNORE INTO snoozes SELECT seq, recipient, created_at FROM nudges WHERE snoozed AND ${IS_ORIGINAL};
  REPLACE INTO jobs (kind, subject, due_at)
  SELECT 'snooze', original || ' ' || recipient, due_at FROM copies WHERE due_at IS NOT NULL;
`;

/** Each row was a nudge, its delivery and its message at once. All three keep its number. */
const NUDGES = `
  INSERT INTO new_nudges
  SELECT seq, id, source, kind, created_at, stale, key, iif(key IS NULL, NULL, created_at),
    json_patch('{}', json_object('action_class', action_class, 'benefit_band', benefit_band, 'urgency', urgency,
      'cost_tokens', cost_tokens, 'note', note, 'skill', skill, 'key', key, 'text', text, 'send_at', send_at,
      'expires_at', expires_at)), NULL
  FROM nudges WHERE ${IS_ORIGINAL};

  INSERT INTO deliveries
  SELECT seq, seq, source, kind, action_class, skill, target, addressee, recipient, room_id,
    CASE WHEN state = 'digesting' THEN 'queued'
      WHEN state = 'unseen' AND reported THEN 'reported'
      WHEN state = 'closed' AND outcome = 'not_sent' AND sent_at IS NULL
        AND (SELECT event_id FROM digests WHERE id = digest) IS NULL THEN 'dropped'
      ELSE state END,
    decision, outcome,
    CASE WHEN outcome IN ('pending', 'ignored', 'not_sent') THEN outcome
      WHEN digest IS NOT NULL THEN 'not_sent'
      WHEN unwatched OR state IN ('open', 'unseen') THEN 'pending' ELSE 'ignored' END,
    sent_at, shown_at, settled_at, response_kind, responded_at,
    iif(rule_id IS NULL, json_object('code', 'recorded', 'text', reason),
      json_object('code', 'recorded', 'text', reason, 'rule', json_object('id', rule_id))),
    reply_text
  FROM nudges WHERE ${IS_ORIGINAL};

  INSERT INTO jobs (kind, subject, owner, due_at, planned_at)
  SELECT 'delivery', CAST(seq AS TEXT), coalesce(recipient, ''), coalesce(due_at, review_at, expires_at), created_at FROM nudges
  WHERE ${IS_ORIGINAL} AND coalesce(due_at, review_at, iif(state = 'queued', expires_at, NULL)) IS NOT NULL;
`;

const LAST_NUDGE = "(SELECT coalesce(max(seq), 0) FROM nudges)";
const LAST_DIGEST = `(${LAST_NUDGE} + (SELECT coalesce(max(id), 0) FROM digests))`;

const MESSAGES = `
  ALTER TABLE outbox ADD COLUMN message_id INTEGER;
  UPDATE outbox SET message_id = CASE
    WHEN ref GLOB 'nudge:*' THEN (SELECT seq FROM nudges WHERE id = substr(ref, 7))
    WHEN ref GLOB 'digest:*' THEN ${LAST_NUDGE} + CAST(substr(ref, 8) AS INTEGER) END;

  INSERT INTO messages (id, kind, recipient, room_id, event_id, sent_at, position, author)
  SELECT seq, iif(kind = 'logged', 'logged', 'nudge'), target, iif(event_id IS NULL, NULL, room_id), event_id, sent_at, position, author
  FROM nudges WHERE ${IS_ORIGINAL} AND (event_id IS NOT NULL OR state = 'queued');
  INSERT INTO message_items
  SELECT seq, 1, seq, iif(event_id IS NULL, 0, stale) FROM nudges WHERE ${IS_ORIGINAL} AND (event_id IS NOT NULL OR state = 'queued');

  INSERT INTO messages (id, kind, recipient, addressee, room_id, event_id, sent_at, position)
  SELECT seq, 'repeat', target, recipient, iif(event_id IS NULL, NULL, room_id), event_id, sent_at, position
  FROM copies WHERE event_id IS NOT NULL OR state = 'queued';
  INSERT INTO message_items SELECT seq, 1, original, 0 FROM copies WHERE event_id IS NOT NULL OR state = 'queued';

  INSERT INTO messages (id, kind, room_id, event_id)
  SELECT ${LAST_NUDGE} + id, 'digest', room_id, event_id FROM digests
  WHERE EXISTS (SELECT 1 FROM nudges WHERE digest = digests.id AND (digests.event_id IS NOT NULL OR state = 'digesting'));
  INSERT OR IGNORE INTO message_items
  SELECT messages.id, digest_item, seq, 0 FROM nudges JOIN messages ON messages.id = ${LAST_NUDGE} + digest
  WHERE digest IS NOT NULL AND nudges.${IS_ORIGINAL};
  INSERT OR IGNORE INTO list_replies
  SELECT coalesce(edits, signals.event_id), messages.id, sender
  FROM nudges JOIN messages ON messages.id = ${LAST_NUDGE} + digest JOIN signals ON nudge = seq WHERE digest IS NOT NULL;

  INSERT INTO messages (id, kind, recipient, proposal, event_id, sent_at)
  SELECT ${LAST_DIGEST} + rowid, 'proposal', recipient, directive, event_id, iif(event_id IS NULL, NULL, queued_at)
  FROM proposal_messages WHERE queued_at IS NOT NULL;
  UPDATE outbox SET message_id = (SELECT ${LAST_DIGEST} + rowid FROM proposal_messages WHERE ref = outbox.ref)
  WHERE ref GLOB 'proposal:*';
  UPDATE messages SET recipient = outbox.recipient, part = messages.kind = 'digest' AND NOT outbox.message ->> 'notify'
  FROM outbox WHERE message_id = messages.id;

  -- What has not been tried is put together anew. What has is frozen, and keeps its content.
  ALTER TABLE outbox ADD COLUMN content TEXT;
  UPDATE outbox SET content = message WHERE message_id IS NULL OR progress <> 'fresh';
  DROP INDEX outbox_by_ref;
  DROP INDEX outbox_by_expiry;
  ALTER TABLE outbox DROP COLUMN message;
  ALTER TABLE outbox DROP COLUMN ref;
  ALTER TABLE outbox DROP COLUMN expires_at;
  CREATE UNIQUE INDEX outbox_by_message ON outbox (message_id) WHERE message_id IS NOT NULL;
`;

const JOBS = `
  INSERT INTO jobs (kind, subject, due_at) SELECT 'reminder', number || ' ' || person, due_at FROM reminders;
  INSERT INTO reminder_numbers SELECT person, max(number) FROM reminders GROUP BY person;
  DROP INDEX reminders_due;

  INSERT INTO jobs (kind, subject, due_at)
  SELECT 'proposal', directive || ' ' || recipient, due_at FROM proposal_messages WHERE due_at IS NOT NULL;
  INSERT INTO jobs (kind, subject, due_at, planned_at)
  SELECT 'cooldown', 'proposal ' || recipient, max(queued_at) + 86400000, max(queued_at) FROM proposal_messages
  WHERE queued_at IS NOT NULL GROUP BY recipient;
  INSERT INTO jobs (kind, subject, due_at, planned_at)
  SELECT 'cooldown', 'bare-answer ' || room_id || ' ' || person, given_at + 30 * 86400000, given_at FROM hints;
  INSERT INTO jobs (kind, subject, due_at) SELECT 'notices', '', 0 FROM notices LIMIT 1;
  INSERT INTO jobs (kind, subject, due_at) SELECT 'upgrade', room, 0 FROM room_successors WHERE room <> successor;
  UPDATE OR REPLACE alerts SET target = successor FROM room_successors WHERE room = target;

  INSERT INTO new_erasures (person, everything, asked_at, erased)
  SELECT person, everything, unixepoch() * 1000, erased FROM erasures;
  INSERT INTO jobs (kind, subject, due_at) SELECT 'erasure', CAST(id AS TEXT), 0 FROM new_erasures;
`;

const REPLACEMENTS = `
  CREATE TABLE new_signals (
    delivery INTEGER NOT NULL REFERENCES deliveries ON DELETE CASCADE,
    event_id TEXT NOT NULL,
    edits TEXT,
    sender TEXT NOT NULL,
    position INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    verdict TEXT,
    text TEXT
  ) STRICT;
  INSERT INTO new_signals SELECT * FROM signals;

  DROP TABLE copies;
  -- DROP TABLE would hold a copy of every page in memory. Emptying a table that has no trigger does not.
  DROP TRIGGER totals_on_delete;
  DELETE FROM nudges;
  DELETE FROM signals;
  DROP TABLE nudges;
  DROP TABLE signals;
  DROP TABLE digests;
  DROP TABLE proposal_messages;
  DROP TABLE hints;
  DROP TABLE erasures;
  ALTER TABLE new_nudges RENAME TO nudges;
  ALTER TABLE new_signals RENAME TO signals;
  ALTER TABLE new_erasures RENAME TO erasures;
  ALTER TABLE floors RENAME TO last_speakers;
  ALTER TABLE crypto_device DROP COLUMN keys_pushed;
`;

const INDEXES = `
  CREATE UNIQUE INDEX nudges_by_id ON nudges (id);
  CREATE INDEX nudges_by_key ON nudges (source, key) WHERE key IS NOT NULL;

  -- Only the last of these names a column that feedback changes, so settling a delivery writes to no other.
  CREATE INDEX deliveries_of_nudge ON deliveries (nudge);
  -- For a list of three or more after IN, SQLite would build a temporary table at every write.
  CREATE INDEX deliveries_undelivered ON deliveries (recipient)
    WHERE state = 'scheduled' OR state = 'deferred' OR state = 'held' OR state = 'queued';
  CREATE INDEX deliveries_unseen ON deliveries (room_id) WHERE state IN ('unseen', 'reported');
  CREATE INDEX deliveries_of_recipient ON deliveries (recipient, shown_at, id, kind);
  CREATE INDEX shown_by_recipient ON deliveries (recipient, action_class, shown_at) WHERE shown_at IS NOT NULL;
  CREATE INDEX shown_by_room ON deliveries (room_id, action_class, shown_at) WHERE shown_at IS NOT NULL;
  CREATE INDEX shown_by_skill ON deliveries (skill, shown_at) WHERE shown_at IS NOT NULL AND skill IS NOT NULL;
  CREATE INDEX settled_by_source ON deliveries (source, action_class, shown_at, id, outcome)
    WHERE shown_at IS NOT NULL AND outcome NOT IN ('pending', 'not_sent');

  CREATE UNIQUE INDEX messages_by_event ON messages (event_id) WHERE event_id IS NOT NULL;
  CREATE INDEX messages_in_room ON messages (room_id, sent_at) WHERE sent_at IS NOT NULL;
  CREATE INDEX messages_by_proposal ON messages (proposal) WHERE proposal IS NOT NULL;
  CREATE INDEX message_items_by_delivery ON message_items (delivery);
  CREATE INDEX list_replies_by_message ON list_replies (message);
  CREATE INDEX snoozes_by_person ON snoozes (person);
  CREATE INDEX signals_of_delivery ON signals (delivery);
  -- Each rating writes to a random page of this index. Whole ids would make it four times as large.
  CREATE INDEX signals_by_event ON signals (substr(event_id, 2, 6));
  CREATE INDEX signals_by_original ON signals (edits) WHERE edits IS NOT NULL;
  CREATE INDEX jobs_due ON jobs (due_at, owner);
  CREATE INDEX erasures_by_person ON erasures (person);
`;

const TRIGGERS = `
  CREATE TRIGGER empty_messages_go AFTER DELETE ON message_items
  WHEN NOT EXISTS (SELECT 1 FROM message_items WHERE message = old.message)
  BEGIN DELETE FROM messages WHERE id = old.message; END;

  CREATE TRIGGER replies_are_erased_with_their_delivery AFTER UPDATE OF state ON deliveries WHEN new.state = 'erased'
  BEGIN UPDATE signals SET text = NULL WHERE delivery = new.id; END;

  CREATE TRIGGER totals_on_insert AFTER INSERT ON deliveries BEGIN ${tally("new", 1)} END;
  CREATE TRIGGER totals_on_delete AFTER DELETE ON deliveries BEGIN ${tally("old", -1)} END;
  CREATE TRIGGER totals_on_outcome AFTER UPDATE OF outcome ON deliveries
  WHEN ${STAYS} AND (${gain("pending")} OR ${gain("not_sent")})
  BEGIN
    UPDATE totals SET pending = pending + ${gain("pending")}, not_sent = not_sent + ${gain("not_sent")}
    WHERE (recipient, room_id, personal, source, action_class) = (${lineOf("new")});
  END;
  CREATE TRIGGER totals_on_move AFTER UPDATE OF recipient, room_id, target ON deliveries WHEN NOT (${STAYS})
  BEGIN ${tally("new", 1)} ${tally("old", -1)} END;

  CREATE TRIGGER count_first_decision AFTER INSERT ON deliveries WHEN new.kind != 'logged'
  BEGIN ${countOne("decision")} END;
  CREATE TRIGGER count_later_decision AFTER UPDATE OF decision ON deliveries WHEN new.decision != old.decision
  BEGIN ${countOne("decision")} END;
  CREATE TRIGGER count_first_outcome AFTER INSERT ON deliveries WHEN new.outcome != 'pending' AND new.kind != 'logged'
  BEGIN ${countOne("outcome")} END;
  CREATE TRIGGER count_later_outcome AFTER UPDATE OF outcome ON deliveries WHEN new.outcome NOT IN (old.outcome, 'pending')
  BEGIN ${countOne("outcome")} END;
`;

/** Splits each row of `nudges` into a nudge, a delivery and a message, and turns every timer into a job. */
export const deliveriesTables = [
  ...OLD_INDEXES,
  TABLES,
  SNOOZES,
  NUDGES,
  MESSAGES,
  JOBS,
  REPLACEMENTS,
  INDEXES,
  TRIGGERS,
].join("");
