import { stringify } from "node:querystring";
import { MatrixError } from "matrix-bot-sdk";
import { request } from "undici";
import { z } from "zod";
import { tryJson } from "../../base/json.ts";
import { isRecord } from "../../base/record.ts";
import { HOUR, SECOND } from "../../base/time/clock.ts";
import { ApprovalNeeded, HomeserverError } from "./homeserver-error.ts";

export interface Call {
  method: "GET" | "POST" | "PUT";
  path: string;
  query?: Record<string, string | string[]>;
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

const approvalPage = z.object({ url: z.url({ protocol: /^https?$/, normalize: true }) }).optional();
/** The stage has had its first name since Matrix 1.17. */
const challenge = z
  .object({ params: z.object({ "m.oauth": approvalPage, "org.matrix.cross_signing_reset": approvalPage }) })
  .transform(({ params }) => params["m.oauth"] ?? params["org.matrix.cross_signing_reset"]);

/** One try. Any failure is a `HomeserverError`. The SDK's own HTTP helper cannot be aborted, as a shutdown needs. */
export async function callHomeserver(endpoint: Endpoint, call: Call, token?: string): Promise<unknown> {
  const { status, headers, text } = await exchange(endpoint, call, token).catch(
    ({ code }: { code?: unknown }) => {
      throw new HomeserverError(0, undefined, undefined, typeof code === "string" ? code : undefined);
    },
  );
  // A proxy in front of the homeserver answers with a web page.
  const answer = tryJson(text) ?? text;
  if (status < 300) return answer;
  const page = status === 401 && challenge.safeParse(answer).data;
  if (page) throw new ApprovalNeeded(page.url);
  const failure = { errcode: "", error: "", ...(isRecord(answer) && answer) };
  const { errcode, retryAfterMs = 0 } = new MatrixError(failure, status, headers);
  throw new HomeserverError(
    status,
    errcode || undefined,
    retryAfterMs > 0 ? Math.min(retryAfterMs, HOUR) : undefined,
  );
}

async function exchange(
  { url, signal }: Endpoint,
  { method, path, query, body, contentType = "application/json", timeout = DEFAULT_TIMEOUT }: Call,
  token: string | undefined,
): Promise<{ status: number; headers: Record<string, string>; text: string }> {
  const search = stringify(query);
  const response = await request(url + path + (search && `?${search}`), {
    method,
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { "content-type": contentType }),
    },
    body: Buffer.isBuffer(body) ? body : body && JSON.stringify(body),
    signal,
    headersTimeout: timeout,
    bodyTimeout: timeout,
  });
  const headers = response.headers as Record<string, string>;
  return { status: response.statusCode, headers, text: await response.body.text() };
}

/** A path in the client API, with every value escaped. */
export function api(parts: TemplateStringsArray, ...values: string[]): string {
  return `/_matrix/client/v3${String.raw(parts, ...values.map(encodeURIComponent))}`;
}
