// The SDK's index loads a web server and database drivers as well, at three times the start-up cost.
import { type DoHttpRequestOpts, doHttpRequest } from "matrix-bot-sdk/lib/http.js";
import { LogService } from "matrix-bot-sdk/lib/logging/LogService.js";
import { MatrixError } from "matrix-bot-sdk/lib/models/MatrixError.js";
import { getRequestFn, setRequestFn } from "matrix-bot-sdk/lib/request.js";
import { HOUR, SECOND } from "../../base/clock.ts";
import { HomeserverError } from "./homeserver-error.ts";

export interface Call {
  method: "GET" | "POST" | "PUT";
  path: string;
  query?: Record<string, string>;
  /** JSON, or a Buffer of `contentType`. */
  body?: object;
  contentType?: string;
  timeout?: number;
}

export interface Endpoint {
  url: string;
  signal: AbortSignal;
}

/** Longer than a sync waits for news. */
const DEFAULT_TIMEOUT = 45 * SECOND;

// The SDK would print the homeserver's answers.
LogService.muteModule("MatrixHttpClient");

// The SDK takes no abort signal, but it hands a request's headers on untouched.
const signals = new WeakMap<object, AbortSignal>();
const send = getRequestFn();
setRequestFn((url: URL, options: { headers: Record<string, string> }) =>
  send(url, { ...options, signal: signals.get(options.headers) }),
);

/** One try. Any failure is a `HomeserverError`. */
export async function callHomeserver(
  { url, signal }: Endpoint,
  call: Call,
  token?: string,
): Promise<unknown> {
  const { method, path, query, body, contentType, timeout = DEFAULT_TIMEOUT } = call;
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  signals.set(headers, signal);
  try {
    const options = { errorHandler: failureIn };
    return await doHttpRequest(
      url,
      method,
      path,
      query,
      body,
      headers,
      timeout,
      false,
      contentType,
      false,
      options,
    );
  } catch (error) {
    if (error instanceof HomeserverError) throw error;
    const { code } = error as { code?: unknown };
    throw new HomeserverError(0, undefined, undefined, typeof code === "string" ? code : undefined);
  }
}

const failureIn: DoHttpRequestOpts["errorHandler"] = ({ statusCode, headers }, body) => {
  if (statusCode < 300) return undefined;
  const { errcode, retryAfterMs = 0 } = new MatrixError({ ...body }, statusCode, headers);
  const wait = retryAfterMs > 0 ? Math.min(retryAfterMs, HOUR) : undefined;
  return new HomeserverError(statusCode, errcode, wait);
};

/** A path in the client API, with every value escaped. */
export function api(parts: TemplateStringsArray, ...values: string[]): string {
  return `/_matrix/client/v3${String.raw(parts, ...values.map(encodeURIComponent))}`;
}
