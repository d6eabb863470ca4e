import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "../../base/refusal.ts";
import type { Answers } from "./interview.ts";
import { configText, DATA_FOLDER, newSecret, REGISTRATION_FILE, registrationText } from "./templates.ts";

interface Paths {
  config: string;
  registration?: string;
}

export interface Written extends Paths {
  /** Of the HTTP API. */
  url: string;
  token: string;
}

/** Before the first question, so that nobody answers them all in vain. */
export function planFiles(config: string, flags: { appservice?: string; force?: boolean }): Paths {
  const registration = flags.appservice === undefined ? undefined : join(dirname(config), REGISTRATION_FILE);
  const existing = [config, registration].find((path) => path && existsSync(path));
  if (existing && !flags.force) {
    throw new Refusal(
      "conflict",
      `${existing} exists already. Edit it, choose another folder with -c, or replace it with --force.`,
    );
  }
  return { config, registration };
}

export function dataFolderOf(config: string): string {
  return join(dirname(config), DATA_FOLDER);
}

export function writeFiles(paths: Paths, answers: Answers): Written {
  const { user, login, port } = answers;
  if (paths.registration && "appserviceUrl" in login) {
    writePrivate(paths.registration, registrationText(user, login.appserviceUrl));
  }
  const token = newSecret();
  writePrivate(paths.config, configText(answers, token));
  return { ...paths, url: `http://127.0.0.1:${port}`, token };
}

/** By way of a new file: written in place, a replaced one would keep its old mode. */
function writePrivate(path: string, text: string): void {
  const draft = `${path}.${process.pid}.new`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, text, { mode: 0o600, flag: "wx" });
    renameSync(draft, path);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    const { code } = error as NodeJS.ErrnoException;
    throw new Refusal("invalid", `Cannot write ${path} (${code}). Choose another place with -c.`);
  }
}
