import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { SERVER_NAME } from "../../scripts/synapse/config.ts";

export { Synapse } from "../../scripts/synapse/synapse.ts";

export interface Homeserver {
  url: string;
}

export interface Account {
  userId: `@${string}`;
  password: string;
  accessToken: string;
  deviceId: string;
}

/** The Synapse that all tests of a run share, with its rate limits lifted. */
export function sharedHomeserver(): Homeserver {
  const url = process.env.NUDGELOOP_TEST_HOMESERVER;
  if (!url) throw new Error("Only tests in test/synapse/ have the shared homeserver.");
  return { url };
}

/** `ana` becomes `ana-3f9c1a2b`, so that tests can share a server. */
export function unique(name: string): string {
  return `${name}-${randomBytes(4).toString("hex")}`;
}

export function userIdOf(localpart: string): `@${string}` {
  return `@${localpart}:${SERVER_NAME}`;
}

/** Calls the client API; `path` follows `/_matrix/client/v3`. Rides out 429s, and throws on other errors. */
export async function callMatrix(
  server: Homeserver,
  token: string | undefined,
  method: string,
  path: string,
  body?: object,
) {
  for (;;) {
    const response = await fetch(`${server.url}/_matrix/client/v3${path}`, {
      method,
      headers: token ? { authorization: `Bearer ${token}` } : {},
      body: body && JSON.stringify(body),
    });
    const answer = JSON.parse(await response.text());
    if (response.ok) return answer;
    if (response.status !== 429) {
      throw new Error(`${method} ${path}: ${response.status} ${JSON.stringify(answer)}`);
    }
    await sleep(answer.retry_after_ms);
  }
}

export function register(server: Homeserver, localpart: string): Promise<Account> {
  return signIn(server, "/register", {
    username: localpart,
    password: unique("password"),
    auth: { type: "m.login.dummy" },
  });
}

/** The same account on a new device, or on the one named. */
export function logIn(
  server: Homeserver,
  { userId, password }: Account,
  deviceId?: string,
): Promise<Account> {
  return signIn(server, "/login", {
    type: "m.login.password",
    device_id: deviceId,
    identifier: { type: "m.id.user", user: userId },
    password,
  });
}

async function signIn(
  server: Homeserver,
  path: string,
  body: { password: string; [field: string]: unknown },
): Promise<Account> {
  const { user_id, access_token, device_id } = await callMatrix(server, undefined, "POST", path, body);
  return { userId: user_id, password: body.password, accessToken: access_token, deviceId: device_id };
}
