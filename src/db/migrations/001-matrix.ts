export const matrixTables = `
CREATE TABLE matrix_session (
  key TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- What syncs left out of timelines. Each gap has been read as far as its token.
CREATE TABLE sync_gaps (
  room TEXT NOT NULL,
  since TEXT NOT NULL,
  token TEXT NOT NULL,
  until TEXT NOT NULL,
  attempts INTEGER NOT NULL DEFAULT 0,
  -- Set only if the cursor moved on without it.
  due_at INTEGER,
  PRIMARY KEY (room, since)
) STRICT, WITHOUT ROWID;

-- One row a commit, holding a JSON array of event ids. Its position is that of the last of them.
CREATE TABLE seen_events (
  position INTEGER PRIMARY KEY,
  ids TEXT NOT NULL
) STRICT;

CREATE TABLE room_state (
  room TEXT NOT NULL,
  type TEXT NOT NULL,
  sender TEXT NOT NULL,
  content TEXT NOT NULL,
  PRIMARY KEY (room, type)
) STRICT, WITHOUT ROWID;

CREATE TABLE room_members (
  room TEXT NOT NULL,
  user TEXT NOT NULL,
  membership TEXT NOT NULL,
  since INTEGER NOT NULL,
  -- The bot's own only, to recognise a mention.
  display_name TEXT,
  PRIMARY KEY (room, user)
) STRICT, WITHOUT ROWID;
CREATE INDEX room_members_by_user ON room_members (user, membership);

CREATE TABLE room_successors (
  room TEXT PRIMARY KEY,
  successor TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE direct_rooms (
  user TEXT PRIMARY KEY,
  room TEXT NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE room_moves (
  room TEXT PRIMARY KEY,
  move TEXT NOT NULL CHECK (move IN ('accept', 'follow', 'leave')),
  -- Who invited the bot, or upgraded the room. Their server is known to be in it.
  asked_by TEXT NOT NULL,
  attempts INTEGER NOT NULL DEFAULT 0,
  due_at INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;

CREATE TABLE outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  txn TEXT NOT NULL UNIQUE,
  recipient TEXT NOT NULL,
  priority INTEGER NOT NULL,
  ref TEXT,
  queued_at INTEGER NOT NULL,
  expires_at INTEGER,
  progress TEXT NOT NULL DEFAULT 'fresh' CHECK (progress IN ('fresh', 'unsure', 'tried')),
  tried_in TEXT,
  pages_sent INTEGER NOT NULL DEFAULT 0,
  message TEXT NOT NULL,
  png BLOB
) STRICT;
CREATE INDEX outbox_in_order ON outbox (recipient, priority, id);
CREATE INDEX outbox_by_ref ON outbox (ref) WHERE ref IS NOT NULL;
CREATE INDEX outbox_by_expiry ON outbox (expires_at) WHERE expires_at IS NOT NULL;

-- Every submission asks for the depth, and counting would read the whole queue.
CREATE TABLE outbox_depth (depth INTEGER NOT NULL) STRICT;
INSERT INTO outbox_depth VALUES (0);
CREATE TRIGGER outbox_grew AFTER INSERT ON outbox BEGIN UPDATE outbox_depth SET depth = depth + 1; END;
CREATE TRIGGER outbox_shrank AFTER DELETE ON outbox BEGIN UPDATE outbox_depth SET depth = depth - 1; END;

CREATE TABLE tap_targets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  room TEXT NOT NULL,
  event TEXT NOT NULL,
  key TEXT NOT NULL,
  queued_at INTEGER NOT NULL
) STRICT;
CREATE INDEX tap_targets_by_age ON tap_targets (queued_at);
`;
