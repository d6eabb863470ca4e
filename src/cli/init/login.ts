import type { UserId } from "../../base/ids.ts";
import { parseOrRefuse } from "../../base/parse.ts";
import { Refusal } from "../../base/refusal.ts";
import { type MatrixConfig, matrixConfig } from "../../config/matrix.ts";
import { openReadOnly } from "../../db/read-only.ts";
import { checkAccount } from "../../matrix/checkup.ts";
import { answer } from "./questions.ts";

export type Secret = { password: string } | { access_token: string };

export interface LoginFlags {
  password?: string;
  accessToken?: string;
  check: boolean;
}

interface Login {
  login: Secret;
  /** The account has a cross-signing identity already, which cannot sign the bot's device. */
  needsReset: boolean;
}

const OPTION = "NUDGELOOP_PASSWORD, NUDGELOOP_ACCESS_TOKEN or --appservice";

export function askForLogin(
  flags: LoginFlags,
  account: { homeserver: string; user_id: UserId },
  dataFolder: string,
): Promise<Login> {
  const attempt = async (login: Secret): Promise<Login> => {
    const matrix = parseOrRefuse(matrixConfig, { ...account, ...login });
    return { login, needsReset: flags.check && (await tryLogin(matrix, dataFolder)) === "unsigned" };
  };
  if (flags.accessToken !== undefined) return attempt({ access_token: flags.accessToken });
  const askForToken = (): Promise<string> =>
    answer(undefined, {
      prompt: "Its access token (hidden)",
      option: OPTION,
      secret: true,
      read: (text) => text.trim(),
    });
  return answer(flags.password, {
    prompt: "The bot's password (hidden; leave it empty to give an access token)",
    option: OPTION,
    secret: true,
    read: async (password) => attempt(password ? { password } : { access_token: await askForToken() }),
  });
}

/** With the data of an earlier installation, if there is any: its keys are no stranger's. */
async function tryLogin(matrix: MatrixConfig, dataFolder: string): Promise<string> {
  const stored = openReadOnly(dataFolder);
  try {
    const { state } = (await checkAccount(matrix, { stored, trustSession: false })).encryption;
    if (state !== "foreign") return state;
    const why = "Another client uses that token's device, so the bot could not encrypt with it.";
    throw new Refusal("conflict", `${why} Give a password, or the token of a new login.`);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== "unauthorized") throw error;
    // The bot's own words would name keys of a file that is not written yet.
    const secret = matrix.password ? "password" : "access token";
    const next = "Check it, and that the account exists.";
    throw new Refusal("unauthorized", `The homeserver refused that ${secret} for ${matrix.user_id}. ${next}`);
  } finally {
    stored?.close();
  }
}
