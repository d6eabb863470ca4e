import type { FastifyInstance, onRequestHookHandler } from "fastify";
import type { Log } from "../base/log.ts";
import { Refusal } from "../base/refusal.ts";
import { MAX_UPLOAD_BYTES } from "../nudges/attachments/attachment.ts";
import { bodyText } from "../sources/body.ts";
import { jsonExcess } from "../sources/json-limits.ts";
import type { Callers } from "./callers.ts";
import type { Mcp } from "./mcp.ts";
import type { Operation } from "./operation.ts";

/** MCP requires a check of `Origin`, against DNS rebinding. This matches a web page from another machine. */
const REMOTE_PAGE = /^https?:\/\/(?!(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$)/i;

/** The SDK insists on these, and many clients send less. The answer is JSON in any case. */
const CONTENT_TYPES = { accept: "application/json, text/event-stream", "content-type": "application/json" };

interface Parts {
  operations: Operation[];
  log: Log;
  callers: Callers;
  onRequest: onRequestHookHandler;
}

/** The SDK is large, so it loads when the first agent connects. */
export function mcpRoute(app: FastifyInstance, parts: Parts): void {
  const { callers, onRequest } = parts;
  let mcp: Promise<Mcp> | undefined;

  app.post("/mcp", { onRequest, bodyLimit: MAX_UPLOAD_BYTES }, async (request, reply) => {
    if (REMOTE_PAGE.test(request.headers.origin ?? ""))
      throw new Refusal("forbidden", "MCP is not open to web pages. Send no Origin header.");
    mcp ??= import("./mcp.ts").then(({ Mcp }) => new Mcp(parts));
    const headers = Object.entries({ ...request.headers, ...CONTENT_TYPES }).map(([name, value]) => [
      name,
      String(value),
    ]);
    const body = bodyText(request.body);
    const excess = jsonExcess(body);
    if (excess) throw excess;
    const message = new Request("http://localhost/mcp", {
      method: "POST",
      headers,
      body,
    });
    return (await mcp).answer(message, callers.of(reply));
  });

  app.route({
    method: ["GET", "DELETE", "PUT"],
    url: "/mcp",
    onRequest,
    // How the transport's specification has a server say that it keeps neither a stream nor sessions.
    handler: (_request, reply) => {
      const error = { code: "method_not_allowed", message: "Send MCP messages with POST." };
      reply.code(405).header("allow", "POST").send({ error });
    },
  });
}
