import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { RowCache } from "../../src/db/cache.ts";
import { DATABASE_FILE, openDatabase, openDataFolder } from "../../src/db/open.ts";

let folder;
let file;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "nudgeloop-db-"));
  file = join(folder, DATABASE_FILE);
});
afterEach(() => rmSync(folder, { recursive: true }));

const modeOf = (path) => statSync(path).mode & 0o777;
const modesIn = (path) => readdirSync(path).map((name) => modeOf(join(path, name)));

it("makes a new data folder private", () => {
  const fresh = join(folder, "data");
  const data = openDataFolder(fresh);
  data.db.insert("configured_tokens", { name: "home" });
  expect([modeOf(fresh), ...modesIn(fresh)]).toEqual([0o700, 0o600, 0o600, 0o600, 0o600]);
  data.close();
});

it("leaves the mode of a folder that exists, and makes a database that was copied there private", () => {
  openDatabase(file).close();
  chmodSync(file, 0o644);
  chmodSync(folder, 0o755);
  const data = openDataFolder(folder);
  expect([modeOf(folder), ...modesIn(folder)]).toEqual([0o755, 0o600, 0o600, 0o600, 0o600]);
  data.close();
});

it("makes an empty folder private", () => {
  chmodSync(folder, 0o755);
  openDataFolder(folder).close();
  expect(modeOf(folder)).toBe(0o700);
});

it("keeps the data folder to one process at a time", () => {
  const data = openDataFolder(folder);
  expect(() => openDataFolder(folder)).toThrow(/Another nudgeloop is using/);
  data.close();
  openDataFolder(folder).close();
});

it("names a data folder that cannot be made", () => {
  writeFileSync(join(folder, "notes"), "");
  expect(() => openDataFolder(join(folder, "notes", "data"))).toThrow(/notes is a file.*change data_dir/);
});

it("refuses a newer database untouched", () => {
  const db = openDatabase(file);
  db.sqlite.pragma("user_version = 999");
  db.close();
  const before = readFileSync(file);
  expect(() => openDataFolder(folder)).toThrow(/newer nudgeloop/);
  expect(readFileSync(file).equals(before)).toBe(true);
});

it.each([
  ["is no database", () => Buffer.from("a shopping list".repeat(100))],
  ["is cut short", (whole) => whole.subarray(0, 5000)],
])("refuses a file that %s untouched", (_what, damage) => {
  openDatabase(file).close();
  const damaged = damage(readFileSync(file));
  writeFileSync(file, damaged);
  expect(() => openDataFolder(folder)).toThrow(/is damaged/);
  expect(readFileSync(file).equals(damaged)).toBe(true);
});

it("commits writes that arrive together, although one of them fails", async () => {
  const db = openDatabase(":memory:");
  db.sqlite.exec("CREATE TABLE seen (value TEXT)");
  const effects = [];
  const write = (value) =>
    db.write(() => {
      db.sql("INSERT INTO seen VALUES (?)").run(value);
      db.afterCommit(() => effects.push(value));
      if (value === "bad") throw new Error("no");
    });
  const results = await Promise.allSettled(["a", "bad", "b"].map(write));
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(db.sql("SELECT value FROM seen").pluck().all()).toEqual(["a", "b"]);
  expect(effects).toEqual(["a", "b"]);
});

it("caches outlast a refusal that has written nothing, but not one that undoes a write", () => {
  const db = openDatabase(":memory:");
  const cache = new RowCache(db, () => db.sql("SELECT count(*) FROM configured_tokens").pluck().get());
  const refuseAfter = (work) =>
    expect(() =>
      db.transaction(() => {
        work();
        throw new Error("Refused");
      }),
    ).toThrow("Refused");
  let clearings = 0;
  db.onRollback(() => clearings++);
  db.transaction(() => {
    refuseAfter(() => cache.get("tokens"));
    expect(clearings).toBe(0);
    refuseAfter(() => {
      db.insert("configured_tokens", { name: "home" });
      cache.clear();
      expect(cache.get("tokens")).toBe(1);
    });
    expect(cache.get("tokens")).toBe(0);
  });
});
