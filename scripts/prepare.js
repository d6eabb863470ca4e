// Plain JavaScript: under `npm install -g git+…`, npm runs this before any dependency is there.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

function npm(...args) {
  execFileSync(process.execPath, [process.env.npm_execpath, ...args, "--global=false"], { stdio: "inherit" });
}

if (!existsSync("node_modules/esbuild")) npm("ci", "--include=dev", "--ignore-scripts");
npm("run", "build");
