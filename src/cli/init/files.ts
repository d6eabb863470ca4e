import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "../../base/refusal.ts";
import { writePrivately } from "../../transfer/private-file.ts";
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

export async function writeFiles(paths: Paths, answers: Answers): Promise<Written> {
  const { user, login, port } = answers;
  if (paths.registration && "appserviceUrl" in login) {
    await writePrivate(paths.registration, registrationText(user, login.appserviceUrl));
  }
  const token = newSecret();
  await writePrivate(paths.config, configText(answers, token));
  return { ...paths, url: `http://127.0.0.1:${port}`, token };
}

function writePrivate(path: string, text: string): Promise<void> {
  if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true });
  return writePrivately(path, (draft) => writeFileSync(draft, text));
}
