// Plain JavaScript: under `npm install -g git+…`, npm runs this before any dependency is there.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join, sep } from "node:path";

const { npm_execpath, npm_config_cache, npm_config_global, npm_config_location } = process.env;

function npm(args, stdio = "inherit") {
  return execFileSync(process.execPath, [npm_execpath, ...args], { stdio, encoding: "utf8" });
}

/**
 * npm prepares a git package by running `npm install` in a temporary clone, and lets that inherit `-g`. So the
 * install's own folder becomes a link to the clone, which npm then deletes. This puts the folder back.
 * `bundleDependencies` in package.json belongs to it: only then does npm wait to unpack the dependencies there.
 */
function unlinkTemporaryClone() {
  const clone = realpathSync(".");
  if (!clone.startsWith(realpathSync(npm_config_cache) + sep)) return;
  const installed = join(npm(["root", "--global"], "pipe").trim(), "nudgeloop");
  if (!existsSync(installed) || realpathSync(installed) !== clone) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

if (npm_config_global === "true" || npm_config_location === "global") unlinkTemporaryClone();

// `--allow-scripts`, which a global install may carry, is an error in a local one.
const LOCAL = ["--global=false", "--location=project", "--allow-scripts="];
if (!existsSync("node_modules/esbuild")) npm(["ci", "--include=dev", "--ignore-scripts", ...LOCAL]);
npm(["run", "build", ...LOCAL]);
