import { isRecord } from "../../base/record.ts";
import { shorten } from "../../base/text.ts";
import { tryJson } from "../body.ts";
import { codeBlock } from "../markup.ts";

const HIDDEN = "[hidden]";
const MAX_VALUES = 1000;
const MAX_DEPTH = 10;
const MAX_LENGTH = 2000;

/** Matched against a name in snake case. */
const SECRET_NAME =
  /secret|passw|passphrase|credential|cookie|authorization|(token|(api|access|private)key)s?$|(^|_)(keys?|pass|pwd|pin|auth|sig|signature|session|jwt|otp|dsn)(_(id|hash|code|value))?$/;

const SECRET_VALUE = new RegExp(
  [
    String.raw`^(bearer|basic) [\w+/=.-]{8,}$`,
    "-----BEGIN [A-Z ]{0,20}PRIVATE KEY",
    String.raw`\beyJ[\w-]{10,500}\.eyJ`,
    String.raw`\b(gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k[-_]|tk_|whsec_|syt_)[\w-]{16}`,
    String.raw`\bAKIA[A-Z\d]{16}\b`,
    String.raw`://[^\s/:@]{0,100}:[^\s/@]{1,200}@`,
    String.raw`/(hooks/\w{1,20}|api/webhooks/\d{1,30}|services/T\w{1,20}/B\w{1,20})/[\w-]{16}`,
  ].join("|"),
  "i",
);

export function isSecretName(name: string): boolean {
  const snakeCase = name.slice(-100).replace(/(?<=[a-z])(?=[A-Z])|[^a-zA-Z\d]/g, "_");
  return SECRET_NAME.test(snakeCase.toLowerCase());
}

/** By its form, or as a URL or a form with a secret in it. */
export function holdsSecret(text: string): boolean {
  const parameters = [...text.matchAll(/(?:^|[?&;])([\w.-]{1,50})=[^&\s]/g)];
  return SECRET_VALUE.test(text) || parameters.some(([, name = ""]) => isSecretName(name));
}

/** A copy of a JSON value that is fit to be shown, and no larger than a message needs. */
function withoutSecrets(json: unknown): unknown {
  let budget = MAX_VALUES;
  const copy = (value: unknown, name: string, depth: number): unknown => {
    if (--budget < 0) return "…";
    if (value === null || typeof value === "boolean") return value;
    if (isSecretName(name)) return HIDDEN;
    if (depth > MAX_DEPTH) return "…";
    if (typeof value === "string") {
      const inner = tryJson(value);
      if (typeof inner === "object" && inner !== null) return copy(inner, "", depth + 1);
      const text = shorten(value, MAX_LENGTH);
      return holdsSecret(text) ? HIDDEN : text;
    }
    if (Array.isArray(value)) return value.slice(0, budget + 1).map((each) => copy(each, "", depth + 1));
    if (!isRecord(value)) return value;
    const entries = Object.entries(value).slice(0, budget + 1);
    return Object.fromEntries(
      entries.map(([key, each]) => [shorten(key, MAX_LENGTH), copy(each, key, depth + 1)]),
    );
  };
  return copy(json, "", 0);
}

export function jsonBlock(value: unknown): string {
  return codeBlock(JSON.stringify(withoutSecrets(value), null, 2), "json");
}
