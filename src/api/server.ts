import { type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from "fastify";
import type { Registry } from "prom-client";
import type { Log } from "../base/log.ts";
import { Refusal } from "../base/refusal.ts";
import { SECOND } from "../base/time/clock.ts";
import type { Config } from "../config/schema.ts";
import type { Backlog } from "../matrix/send/outbox.ts";
import { mediaType } from "../sources/charset.ts";
import type { TokenRegistry } from "../tokens/registry.ts";
import { Tokens } from "./auth.ts";
import { Callers } from "./callers.ts";
import { sendFailure } from "./errors.ts";
import { hookRoutes } from "./hooks/routes.ts";
import type { Webhooks } from "./hooks/webhooks.ts";
import { mcpRoute } from "./mcp-route.ts";
import type { Readings } from "./metrics.ts";
import { hasBody, isAdmin, type Operation } from "./operation.ts";
import { readBody } from "./operation-input.ts";
import { limitUploads } from "./upload-slots.ts";

/** Holds the longest text even if every character is escaped. */
const MAX_BODY_BYTES = 256 * 1024;
/** The URL counts too, and a task of 10,000 characters in a query takes up to nine bytes for each. */
const MAX_HEADER_BYTES = 128 * 1024;

/** A message that has waited this long makes a backlog. */
const NOTABLE_SECONDS = 10;

export interface ServerParts {
  config: Pick<Config, "http">;
  log: Log;
  tokens: TokenRegistry;
  operations: Operation[];
  webhooks: Webhooks;
  health(): { healthy: boolean; problem?: string };
  readings(): Readings;
  backlog(): Backlog;
}

/** Every HTTP route, not yet listening. Fastify's own log stays off, as it would print URLs that hold tokens. */
export function createServer(parts: ServerParts): FastifyInstance {
  const failures: Record<string, number> = {};
  const app = createApp(parts.log, failures);
  const tokens = new Tokens(parts.tokens);
  const callers = new Callers(app);
  const onRequest = tokens.guard();

  for (const { http, input, call } of parts.operations) {
    if (!http) continue;
    app.route<{ Params: Record<string, string>; Querystring: Record<string, unknown> }>({
      method: http.method,
      url: http.path,
      bodyLimit: http.bodyLimit,
      onRequest,
      handler: async (request, reply) => {
        const given = hasBody(http) ? await readBody(request, input) : request.query;
        reply.code(http.status ?? 200);
        return call({ ...given, ...request.params }, callers.of(reply));
      },
    });
  }

  mcpRoute(app, { ...parts, callers, onRequest });
  hookRoutes(app, tokens, parts.webhooks);

  // Loaded on first use, to keep the start quick.
  let registry: Promise<Registry> | undefined;
  app.get("/metrics", { onRequest }, async ({ token }, reply) => {
    if (!isAdmin(token) && !token.scopes.includes("metrics")) {
      throw new Refusal(
        "forbidden",
        "Metrics count everybody's nudges. Give this token `scopes: [metrics]`.",
      );
    }
    registry ??= import("./metrics.ts").then(({ createRegistry }) => createRegistry({ ...parts, failures }));
    const metrics = await registry;
    reply.type(metrics.contentType);
    return metrics.metrics();
  });
  app.get("/openapi.json", { onRequest }, async () => {
    const { openApiDocument } = await import("./openapi.ts");
    return openApiDocument(parts.operations);
  });
  app.get("/healthz", (_request, reply) => {
    const { healthy, problem } = parts.health();
    const backlog = parts.backlog();
    reply
      .code(healthy ? 200 : 503)
      .send({ healthy, problem, backlog: backlog.oldest_seconds >= NOTABLE_SECONDS ? backlog : undefined });
  });
  return app;
}

function createApp(log: Log, failures: Record<string, number>): FastifyInstance {
  const fail = (error: unknown, request: FastifyRequest, reply: FastifyReply): void => {
    const { code } = sendFailure(error, request, reply, log);
    failures[code] = (failures[code] ?? 0) + 1;
  };
  const app = fastify({
    bodyLimit: MAX_BODY_BYTES,
    http: { maxHeaderSize: MAX_HEADER_BYTES },
    // Bounds how long a request takes to arrive, and not how long its answer may wait.
    requestTimeout: 30 * SECOND,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1024 },
    frameworkErrors: fail,
  });
  app.decorateRequest("token");
  // Fastify would answer 415 to a malformed type, although the body may be fine.
  app.addHook("onRequest", ({ raw: { headers } }, _reply, done) => {
    if (!mediaType(headers["content-type"])) delete headers["content-type"];
    done();
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  limitUploads(app);
  app.setErrorHandler(fail);
  app.setNotFoundHandler(() => {
    throw new Refusal("not_found", "No such method and path. GET /openapi.json lists them.");
  });
  return app;
}
