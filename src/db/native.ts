import { createRequire } from "node:module";
import { dirname } from "node:path";
import Sqlite from "better-sqlite3";
import { Refusal } from "../base/refusal.ts";

interface Manifest {
  version: string;
  scripts: { install?: string };
}

/** `new Sqlite`, which loads the one compiled dependency. If that cannot load, the refusal says how to mend it. */
export function connect(path: string, options?: Sqlite.Options): Sqlite.Database {
  const load = createRequire(import.meta.url);
  const manifest = load.resolve("better-sqlite3/package.json");
  const { version, scripts }: Manifest = load(manifest);
  // On an older Node.js it does not throw, but crashes the process.
  if (Number.parseInt(version, 10) >= 13 && Number.parseInt(process.versions.node, 10) < 22) {
    throw new Refusal(
      "unavailable",
      `nudgeloop was installed for Node.js 22 or later, and this is ${process.version}. Use that Node.js, or uninstall nudgeloop and install it again with this one.`,
    );
  }
  try {
    new Sqlite(":memory:").close();
  } catch {
    // Unlike `npm rebuild`, this is the same for a local and a global install, and needs no `allowScripts`.
    const mend = `npm run ${scripts.install ? "install" : "build-release"} --prefix "${dirname(manifest)}"`;
    throw new Refusal(
      "unavailable",
      `The SQLite module is not built for Node.js ${process.version}: npm skipped its install script, or Node.js has changed since. To build it, run:\n  ${mend}\nIf it has to compile, that takes python3, make and a C++ compiler.`,
    );
  }
  return new Sqlite(path, options);
}
