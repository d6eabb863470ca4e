// Plain JavaScript: under `npm install -g git+…`, npm runs this before any dependency is there.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join, sep } from "node:path";

// What npm passes on from a global install would make these local commands global, or is an error in them.
const { npm_config_global, npm_config_location, npm_config_allow_scripts, ...env } = process.env;
const isGlobal = npm_config_global === "true" || npm_config_location === "global";

function npm(args, stdio = "inherit") {
  return execFileSync(process.execPath, [env.npm_execpath, ...args], { env, stdio, encoding: "utf8" });
}

/**
 * npm prepares a git package by running `npm install` in a temporary clone, and lets that inherit `-g`. So the
 * install's own folder becomes a link to the clone, which npm then deletes. This puts the folder back.
 * `bundleDependencies` in package.json belongs to it: only then does npm wait to unpack the dependencies there.
 */
function unlinkClone() {
  const installed = join(npm(["root", "--global"], "pipe").trim(), "nudgeloop");
  if (!existsSync(installed) || realpathSync(installed) !== realpathSync(".")) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

const isTemporaryClone = isGlobal && realpathSync(".").startsWith(realpathSync(env.npm_config_cache) + sep);
if (isTemporaryClone) unlinkClone();

if (!existsSync("node_modules/esbuild")) {
  // With scripts, this one would call itself.
  npm(["install", "--include=dev", "--no-save", "--ignore-scripts"]);
  // `npm install -g .` links to the checkout, so the bot will run on these modules.
  if (isGlobal && !isTemporaryClone) npm(["rebuild", "better-sqlite3"]);
}
npm(["run", "build"]);
