export const topicsTables = `
-- What learning has kept from a person since its last trial. A topic is a word's hash, or -1 for the rest of a class.
CREATE TABLE new_gate_holds (
  recipient TEXT NOT NULL,
  action_class TEXT NOT NULL,
  topic INTEGER NOT NULL,
  since INTEGER NOT NULL,
  nudges INTEGER NOT NULL,
  misses REAL NOT NULL,
  PRIMARY KEY (recipient, action_class, topic)
) STRICT, WITHOUT ROWID;
INSERT INTO new_gate_holds SELECT recipient, action_class, -1, since, nudges, 0 FROM gate_holds;
DROP TABLE gate_holds;
ALTER TABLE new_gate_holds RENAME TO gate_holds;

CREATE INDEX verdicts_of_recipient ON deliveries (recipient, shown_at)
  WHERE outcome = 'accepted' OR outcome = 'dismissed' OR outcome = 'irrelevant';
`;
