import { hash } from "node:crypto";
import type { FastifyRequest, onRequestHookHandler } from "fastify";
import { Refusal } from "../base/refusal.ts";
import type { Token } from "../config/http.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Set by `Tokens.guard`, on the routes that it guards. */
    token: Token;
  }
}

/** The configured tokens, found by digest so that the time taken says nothing about a secret. */
export class Tokens {
  readonly #byDigest: Map<string, Token>;

  constructor(tokens: Token[]) {
    this.#byDigest = new Map(tokens.map((token) => [hash("sha256", token.token), token]));
  }

  /** An `onRequest` hook, so that a stranger's body is never read. */
  guard(secretOf: (request: FastifyRequest) => string | undefined = bearerSecret): onRequestHookHandler {
    return (request, _reply, done) => {
      request.token = this.#find(secretOf(request));
      done();
    };
  }

  #find(secret: string | undefined): Token {
    if (!secret) throw new Refusal("unauthorized", "Send a token, as `Authorization: Bearer <token>`.");
    const token = this.#byDigest.get(hash("sha256", secret));
    if (!token)
      throw new Refusal("unauthorized", "Unknown token. Use one from http.tokens in the configuration.");
    return token;
  }
}

function bearerSecret(request: FastifyRequest): string | undefined {
  return credentials("bearer", request.headers.authorization);
}

/** What follows `scheme` in the value of an `Authorization` header. */
export function credentials(scheme: "bearer" | "basic", header = ""): string | undefined {
  const [, given, value] = /^(\w+) +(\S+)$/.exec(header) ?? [];
  return given?.toLowerCase() === scheme ? value : undefined;
}
