export const cryptoTables = `
-- The device that the keys below belong to.
CREATE TABLE crypto_device (
  only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
  user TEXT NOT NULL,
  device TEXT NOT NULL,
  -- Its public keys as the homeserver last showed them.
  published TEXT,
  restored INTEGER NOT NULL DEFAULT 0,
  -- How keys reach an appservice: by a sync of its own, or pushed by the homeserver.
  sync_token TEXT,
  keys_pushed INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The encryption engine's IndexedDB: the layout of each database as JSON, and one row a record.
CREATE TABLE crypto_databases (
  name TEXT PRIMARY KEY,
  layout TEXT NOT NULL
) STRICT;

CREATE TABLE crypto_records (
  database TEXT NOT NULL,
  store TEXT NOT NULL,
  key TEXT NOT NULL,
  value BLOB NOT NULL,
  PRIMARY KEY (database, store, key)
) STRICT;

-- Encrypted rooms that were reported, once, because none of their people had a device.
CREATE TABLE unreadable_rooms (
  room TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;

-- Ciphertext that waits for its key.
CREATE TABLE parked_events (
  position INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  room TEXT NOT NULL,
  sender TEXT NOT NULL,
  parked_at INTEGER NOT NULL,
  due INTEGER NOT NULL DEFAULT 1,
  overdue INTEGER NOT NULL DEFAULT 0,
  note TEXT NOT NULL,
  event TEXT NOT NULL
) STRICT;
CREATE INDEX parked_events_by_sender ON parked_events (sender);
CREATE INDEX parked_events_by_age ON parked_events (parked_at);
CREATE INDEX parked_events_due ON parked_events (due) WHERE due = 1;
CREATE INDEX parked_events_awaited ON parked_events (parked_at) WHERE overdue = 0;
`;
