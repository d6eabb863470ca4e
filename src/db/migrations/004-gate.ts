export const gateTables = `
CREATE TABLE preferences (
  recipient TEXT PRIMARY KEY,
  zone TEXT,
  quiet_from INTEGER,
  quiet_until INTEGER
) STRICT, WITHOUT ROWID;

-- Ordinary nudges sent on the recipient's latest local day.
CREATE TABLE gate_budgets (
  recipient TEXT PRIMARY KEY,
  day INTEGER NOT NULL,
  sent INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- What learning has kept from a person since the class last went out.
CREATE TABLE gate_holds (
  recipient TEXT NOT NULL,
  action_class TEXT NOT NULL,
  since INTEGER NOT NULL,
  nudges INTEGER NOT NULL,
  PRIMARY KEY (recipient, action_class)
) STRICT, WITHOUT ROWID;

-- A person cancels by number, so their numbers never shift.
CREATE TABLE reminders (
  person TEXT NOT NULL,
  number INTEGER NOT NULL,
  text TEXT NOT NULL,
  due_at INTEGER NOT NULL,
  recurrence TEXT,
  -- The room where it was set, whose zone serves a person who has none.
  room TEXT NOT NULL,
  PRIMARY KEY (person, number)
) STRICT;
CREATE INDEX reminders_due ON reminders (due_at);
`;
