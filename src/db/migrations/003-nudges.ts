/** The key of the line of `totals` that counts the nudge in `row`. */
function lineOf(row: "new" | "old"): string {
  return `coalesce(${row}.recipient, ''), coalesce(${row}.room_id, ''), ${row}.target IS NOT ${row}.room_id,
    ${row}.source, ${row}.action_class`;
}

/** Adds `sign` times the nudge in `row` to its line of `totals`. */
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

export const nudgesTables = `
  CREATE TABLE nudges (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT,
    target TEXT,
    addressee TEXT,
    recipient TEXT,
    room_id TEXT,
    action_class TEXT NOT NULL,
    skill TEXT COLLATE NOCASE,
    benefit_band REAL,
    urgency REAL,
    cost_tokens INTEGER,
    created_at INTEGER NOT NULL,
    send_at INTEGER,
    expires_at INTEGER,
    state TEXT NOT NULL,
    due_at INTEGER,
    review_at INTEGER,
    decision TEXT NOT NULL,
    rule_id TEXT,
    digest INTEGER,
    digest_item INTEGER,
    event_id TEXT,
    author TEXT,
    position INTEGER,
    sent_at INTEGER,
    shown_at INTEGER,
    stale INTEGER NOT NULL DEFAULT 0,
    snoozed INTEGER NOT NULL DEFAULT 0,
    unwatched INTEGER NOT NULL DEFAULT 0,
    reported INTEGER NOT NULL DEFAULT 0,
    outcome TEXT NOT NULL,
    response_kind TEXT,
    responded_at INTEGER,
    settled_at INTEGER,
    reason TEXT NOT NULL,
    note TEXT,
    reply_text TEXT,
    text TEXT
  ) STRICT;

  -- Only the last of these names a column that feedback changes, so settling a nudge writes to no other.
  CREATE UNIQUE INDEX nudges_by_event ON nudges (event_id) WHERE event_id IS NOT NULL;
  CREATE INDEX nudges_by_key ON nudges (source, key, target) WHERE key IS NOT NULL;
  CREATE INDEX nudges_by_digest ON nudges (digest, digest_item) WHERE digest IS NOT NULL;
  CREATE INDEX nudges_due ON nudges (due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX nudges_waiting ON nudges (recipient, due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX nudges_to_review ON nudges (review_at) WHERE review_at IS NOT NULL;
  CREATE INDEX nudges_unseen ON nudges (room_id) WHERE state = 'unseen';
  CREATE INDEX nudges_of_recipient ON nudges (recipient, shown_at, seq, kind);
  CREATE INDEX shown_by_recipient ON nudges (recipient, action_class, shown_at) WHERE shown_at IS NOT NULL;
  CREATE INDEX shown_by_room ON nudges (room_id, action_class, shown_at) WHERE shown_at IS NOT NULL;
  CREATE INDEX shown_by_skill ON nudges (skill, shown_at) WHERE shown_at IS NOT NULL AND skill IS NOT NULL;
  CREATE INDEX settled_by_source ON nudges (source, action_class, shown_at, seq, outcome)
    WHERE shown_at IS NOT NULL AND outcome NOT IN ('pending', 'not_sent');

  CREATE TABLE digests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    room_id TEXT,
    event_id TEXT UNIQUE
  ) STRICT;

  CREATE TABLE notices (
    id INTEGER PRIMARY KEY,
    created_at INTEGER NOT NULL,
    markdown TEXT NOT NULL
  ) STRICT;

  -- People whose history is being erased.
  CREATE TABLE erasures (
    person TEXT PRIMARY KEY,
    everything INTEGER NOT NULL,
    erased INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE signals (
    nudge INTEGER NOT NULL REFERENCES nudges ON DELETE CASCADE,
    event_id TEXT NOT NULL,
    edits TEXT,
    sender TEXT NOT NULL,
    position INTEGER NOT NULL,
    at INTEGER NOT NULL,
    kind TEXT NOT NULL,
    verdict TEXT,
    text TEXT,
    PRIMARY KEY (nudge, event_id)
  ) STRICT, WITHOUT ROWID;

  CREATE INDEX signals_by_event ON signals (event_id);
  CREATE INDEX signals_by_original ON signals (edits) WHERE edits IS NOT NULL;

  CREATE TRIGGER replies_are_erased_with_their_nudge AFTER UPDATE OF state ON nudges WHEN new.state = 'erased'
  BEGIN UPDATE signals SET text = NULL WHERE nudge = new.seq; END;

  -- Who wrote last in a shared room, and where anyone else last did. No text.
  CREATE TABLE floors (
    room_id TEXT PRIMARY KEY,
    sender TEXT NOT NULL,
    position INTEGER NOT NULL,
    other_position INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE hints (
    person TEXT NOT NULL,
    room_id TEXT NOT NULL,
    given_at INTEGER NOT NULL,
    PRIMARY KEY (person, room_id)
  ) STRICT, WITHOUT ROWID;

  -- All-time counts, kept by triggers so that no write can miss them.
  CREATE TABLE totals (
    recipient TEXT NOT NULL,
    room_id TEXT NOT NULL,
    personal INTEGER NOT NULL,
    source TEXT NOT NULL,
    action_class TEXT NOT NULL,
    total INTEGER NOT NULL,
    pending INTEGER NOT NULL,
    not_sent INTEGER NOT NULL,
    PRIMARY KEY (recipient, room_id, personal, source, action_class)
  ) STRICT, WITHOUT ROWID;

  CREATE INDEX totals_by_room ON totals (room_id);
  CREATE INDEX totals_by_class ON totals (action_class, source);

  CREATE TRIGGER totals_on_insert AFTER INSERT ON nudges BEGIN ${tally("new", 1)} END;
  CREATE TRIGGER totals_on_delete AFTER DELETE ON nudges BEGIN ${tally("old", -1)} END;
  CREATE TRIGGER totals_on_outcome AFTER UPDATE OF outcome ON nudges
  WHEN ${STAYS} AND (${gain("pending")} OR ${gain("not_sent")})
  BEGIN
    UPDATE totals SET pending = pending + ${gain("pending")}, not_sent = not_sent + ${gain("not_sent")}
    WHERE (recipient, room_id, personal, source, action_class) = (${lineOf("new")});
  END;
  CREATE TRIGGER totals_on_move AFTER UPDATE OF recipient, room_id, target ON nudges WHEN NOT (${STAYS})
  BEGIN ${tally("new", 1)} ${tally("old", -1)} END;
  CREATE TRIGGER empty_totals_go AFTER UPDATE OF total ON totals WHEN new.total = 0
  BEGIN
    DELETE FROM totals WHERE (recipient, room_id, personal, source, action_class)
      = (new.recipient, new.room_id, new.personal, new.source, new.action_class);
  END;
`;
