export const directivesTables = `
CREATE TABLE directives (
  id       TEXT PRIMARY KEY,
  rule     TEXT NOT NULL,
  identity TEXT NOT NULL,
  status   TEXT NOT NULL CHECK (status IN ('pending', 'accepted', 'rejected', 'withdrawn')),
  evidence TEXT NOT NULL,
  changes  TEXT NOT NULL,
  -- A person, a room, a token's name, or * for every token.
  owner    TEXT NOT NULL AS (coalesce(rule ->> 'recipient', rule ->> 'token', '*')) STORED,
  -- An action class, an actor, or empty for every actor.
  topic    TEXT NOT NULL AS (coalesce(rule ->> 'actionClass', rule ->> 'actor', '')) STORED,
  UNIQUE (owner, topic, identity)
) STRICT;

CREATE TABLE proposal_messages (
  ref       TEXT PRIMARY KEY,
  directive TEXT NOT NULL REFERENCES directives ON DELETE CASCADE,
  recipient TEXT NOT NULL,
  due_at    INTEGER,
  queued_at INTEGER,
  event_id  TEXT UNIQUE,
  UNIQUE (directive, recipient)
) STRICT;
CREATE INDEX proposal_messages_due ON proposal_messages (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX proposal_messages_by_recipient ON proposal_messages (recipient, queued_at);

CREATE TABLE tool_sequences (
  id    INTEGER PRIMARY KEY,
  token TEXT NOT NULL,
  actor TEXT NOT NULL,
  at    INTEGER NOT NULL,
  tools TEXT NOT NULL,
  size  INTEGER NOT NULL
) STRICT;
CREATE INDEX tool_sequences_by_actor ON tool_sequences (token, actor, id, size);
`;
