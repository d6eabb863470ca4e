import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { connect } from "../../src/db/native.ts";
import { DATABASE_FILE, openDataFolder } from "../../src/db/open.ts";
import { scratchFolder } from "../cli/terminal.ts";

it("takes erased text out of every file, once nobody is reading it", () => {
  const folder = scratchFolder();
  const { db, close } = openDataFolder(folder);
  onTestFinished(close);
  const isOnDisk = () =>
    readdirSync(folder).some((file) => readFileSync(join(folder, file)).includes("my secret"));
  db.sql("INSERT INTO notices (created_at, markdown) VALUES (0, 'my secret')").run();
  const reader = connect(join(folder, DATABASE_FILE), { readonly: true }).exec(
    "BEGIN; SELECT * FROM notices",
  );

  db.sql("DELETE FROM notices").run();
  db.scrub();
  expect(reader.prepare("SELECT markdown FROM notices").pluck().get()).toBe("my secret");
  reader.close();
  expect(isOnDisk()).toBe(true);

  db.transaction(() => db.scrub());
  expect(isOnDisk()).toBe(false);
});
