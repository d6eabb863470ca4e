export const skillsTables = `
-- An admin's choice in chat, where it differs from the configuration.
CREATE TABLE skill_switches (
  skill TEXT PRIMARY KEY,
  enabled INTEGER NOT NULL
) STRICT;

CREATE TABLE skill_trust (
  folder TEXT PRIMARY KEY,
  fingerprint TEXT NOT NULL,
  -- The admins know that the folder no longer has this content.
  change_reported INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE skill_subscriptions (
  user_id TEXT NOT NULL,
  skill TEXT NOT NULL,
  -- Every occurrence up to this moment has been dealt with.
  checked_at INTEGER NOT NULL,
  PRIMARY KEY (user_id, skill)
) STRICT;
CREATE INDEX skill_subscriptions_by_check ON skill_subscriptions (checked_at);
`;
