import { existsSync } from "node:fs";
import { isIPv6 } from "node:net";
import { z } from "zod";
import { Refusal } from "../base/refusal.ts";
import { httpConfig } from "../config/http.ts";
import { loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";

const LOOPBACK: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

const failure = z.object({ error: z.object({ message: z.string() }) });

/** The running bot, as subcommands reach it. Only that process may write to the database. */
export class BotApi {
  readonly #secret: string;

  constructor(
    readonly url: string,
    secret: string,
  ) {
    this.#secret = secret;
  }

  /** A GET, or with `body` a POST. Resolves to the JSON answer, if there is one; a failure is a `Refusal`. */
  async call(path: string, body?: object, signal?: AbortSignal): Promise<unknown> {
    const response = await fetch(this.url + path, {
      method: body ? "POST" : "GET",
      headers: {
        authorization: `Bearer ${this.#secret}`,
        "content-type": "application/json",
        // MCP requires a client to accept both.
        accept: "application/json, text/event-stream",
      },
      body: body && JSON.stringify(body),
      signal,
    }).catch(() => {
      const hint = "Start it with `nudgeloop run`, or set NUDGELOOP_URL to where it listens.";
      throw new Refusal("unavailable", `The bot does not answer at ${this.url}. ${hint}`);
    });
    const answer: unknown = await response.json().catch(() => undefined);
    if (response.ok && (answer !== undefined || response.status === 202)) return answer;
    const unexpected = `${this.url} gave an answer (HTTP ${response.status}) that is not nudgeloop's. Check the address.`;
    const message = failure.safeParse(answer).data?.error.message ?? unexpected;
    throw new Refusal(response.status < 500 ? "invalid" : "unavailable", message);
  }
}

/**
 * `token` names one of the configuration's tokens; without it, NUDGELOOP_TOKEN or else the first one serves.
 * With NUDGELOOP_TOKEN and NUDGELOOP_URL no configuration is read.
 */
export function connectToBot(
  options: { config: string; token?: string },
  env: NodeJS.ProcessEnv = process.env,
): BotApi {
  const secret = options.token === undefined ? env.NUDGELOOP_TOKEN?.trim() : undefined;
  const standalone = secret && (env.NUDGELOOP_URL || !existsSync(options.config));
  const http = standalone ? httpConfig.parse({}) : loadConfig(options.config, env).http;
  const url = env.NUDGELOOP_URL ? checkedUrl(env.NUDGELOOP_URL) : listeningUrl(http);
  return new BotApi(url, secret || namedSecret(http, options));
}

function checkedUrl(given: string): string {
  const url = URL.parse(given);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Refusal("invalid", "NUDGELOOP_URL must be a URL such as http://127.0.0.1:8440.");
  return url.origin + url.pathname.replace(/\/$/, "");
}

export function listeningUrl({ host, port }: Config["http"]): string {
  const reachable = LOOPBACK[host] ?? host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

function namedSecret({ tokens }: Config["http"], options: { config: string; token?: string }): string {
  const token = tokens.find(({ name }) => options.token === undefined || name === options.token);
  if (token) return token.token;
  if (tokens.length === 0)
    throw new Refusal("invalid", `${options.config} has no http.tokens. Add one, and restart the bot.`);
  const names = tokens.map(({ name }) => name).join(", ");
  throw new Refusal("invalid", `--token takes the name of a token in ${options.config}: ${names}.`);
}
