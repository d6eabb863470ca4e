import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { DAY, HOUR } from "../../src/base/time/clock.ts";
import { DATABASE_FILE, openDatabase } from "../../src/db/open.ts";
import { openReadOnly } from "../../src/db/read-only.ts";
import { restore } from "../../src/transfer/backup/restore.ts";
import { reading } from "../../src/transfer/snapshot.ts";
import { ADMIN, ANA, BEN, BOT, CAI, World } from "../support/world.ts";
import { fileOf, fixture, scratchFolder } from "./files.ts";

/** Release 0.1.0 wrote these files, and `facts.json` holds what its API answered at that moment. They never change. */
const unpack = (name) => gunzipSync(readFileSync(fixture(`release-0.1.0/${name}.db.gz`)));
const facts = JSON.parse(readFileSync(fixture("release-0.1.0/facts.json"), "utf8"));
const NOW = Date.parse(facts.now);

async function opening(path) {
  const world = new World();
  // Each world counts its event ids from 1, and real ones never collide.
  for (let skipped = 0; skipped < 300; skipped++) world.say("!elsewhere", BEN, "Hello");
  world.db.close();
  world.db = openDatabase(path);
  world.now = NOW;
  world.restart();
  world.features.restorePoint.clear();
  await world.features.skills.reload();
  return world;
}

async function restoredBackup() {
  const data_dir = join(scratchFolder(), "data");
  await restore(
    fileOf(unpack("backup")),
    { data_dir, matrix: { user_id: BOT } },
    () => NOW,
    () => {},
  );
  return join(data_dir, DATABASE_FILE);
}

describe.each([
  ["database", () => fileOf(unpack("database"))],
  ["backup", restoredBackup],
])("the %s of release 0.1.0", (_name, file) => {
  test("gives the same nudges, figures and rules", async () => {
    const world = await opening(await file());
    // A habit's sentence is made when it is read, so its wording is free to change.
    for (const rule of facts.answers["/v1/directives"].directives)
      if (/^After edit/.test(rule.text)) rule.text = expect.stringMatching(/^After edit.*test/);
    for (const [url, answer] of Object.entries(facts.answers))
      expect((await world.call("GET", url, undefined, "root")).body, url).toMatchObject(answer);
    expect(world.db.sqlite.pragma("foreign_key_check")).toEqual([]);
  });

  test("sends what that release would have sent, once each, at the same hours", async () => {
    const world = await opening(await file());
    const sent = world.deliver().map(({ to, markdown }) => [0, to, markdown]);
    for (let hour = 1; hour <= 72; hour++)
      sent.push(...world.pass(HOUR).map(({ to, markdown }) => [hour, to, markdown]));
    expect(sent).toEqual(
      [
        [0, BEN, /digest is on its way/],
        [0, BEN, /Queued digest item/],
        [0, BEN, /Still in the outbox/],
        [0, BEN, /Maybe sent/],
        [2, BEN, /Take the pills/],
        [3, ANA, /Digest.*Held headline/s],
        [3, ADMIN, /After quiet hours/],
        [8, CAI, /Digest: 4 nudges.*Offer 5/s],
        [48, ANA, /Bins out/],
        [65, ANA, /Good morning/],
        [66, ANA, /water the plants/],
        [72, ANA, /call Ben/],
      ].map(([hour, to, text]) => [hour, to, expect.stringMatching(text)]),
    );
  });

  test("keeps a message that may have gone out, past its expiry", async () => {
    const world = await opening(await file());
    expect(world.pass(DAY).map(({ markdown }) => markdown)).toContain("Maybe sent");
  });

  test("knows its firing alerts, and takes feedback on its old messages", async () => {
    const world = await opening(await file());
    const { alerts, messages, snoozedAndBack } = facts;
    world.deliver();
    await world.call("POST", "/hooks/alertmanager", alerts);
    expect(world.deliver()).toMatchObject([{ markdown: expect.stringMatching(/Still firing/) }]);
    const resolved = alerts.alerts.map((alert) => ({ ...alert, status: "resolved" }));
    await world.call("POST", "/hooks/alertmanager", { ...alerts, alerts: resolved });
    expect(world.deliver()).toContainEqual(
      expect.objectContaining({ replaces: messages.alert.id, markdown: expect.stringMatching(/Resolved/) }),
    );

    world.react(messages.comeback, BEN, "👍");
    expect(world.outcome({ id: snoozedAndBack })).toBe("accepted");
    world.reply(messages.digest, ANA, "1 -");
    expect(world.features.history.ratings(ANA, 50)).toContainEqual(
      expect.objectContaining({ actionClass: "news", outcome: "dismissed" }),
    );
  });
});

test("a kill during the migration loses nothing", async () => {
  const path = join(scratchFolder(), DATABASE_FILE);
  writeFileSync(path, unpack("database"));
  const old = new Sqlite(path);
  const columns = old
    .pragma("table_info(nudges)")
    .map(({ name }) => name)
    .filter((name) => !/^(seq|id|event_id|key)$/.test(name));
  old.exec(`WITH RECURSIVE copy (number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM copy WHERE number < 120000)
    INSERT INTO nudges (id, ${columns}) SELECT 'copy' || number, ${columns} FROM copy, nudges WHERE seq = 2`);
  const before = old.prepare("SELECT count(*) FROM nudges WHERE source <> 'chat:snooze'").pluck().get();
  old.close();

  const program = `import { openDatabase } from ${JSON.stringify(import.meta.resolve("../../src/db/open.ts"))};
    openDatabase(process.argv[1]);`;
  const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", program, path]);
  // The file grows once the migration has more changes than its cache holds.
  const size = statSync(path).size;
  await expect.poll(() => statSync(path).size, { interval: 2, timeout: 50_000 }).toBeGreaterThan(size);
  child.kill("SIGKILL");
  await once(child, "exit");

  expect(() => openReadOnly(dirname(path))).toThrow("was interrupted");
  await expect(reading(path, () => {})).rejects.toThrow("was interrupted");
  const interrupted = new Sqlite(path);
  expect(interrupted.pragma("user_version", { simple: true })).toBe(8);
  interrupted.close();
  const world = await opening(path);
  expect(world.db.sql("SELECT count(*) FROM deliveries").pluck().get()).toBe(before);
}, 120_000);

test("a database that an export is reading is migrated all the same", async () => {
  const path = join(scratchFolder(), DATABASE_FILE);
  writeFileSync(path, unpack("database"));
  const world = await reading(path, () => opening(path));
  expect(world.db.sqlite.pragma("user_version", { simple: true })).toBeGreaterThan(8);
});
