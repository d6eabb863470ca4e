import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";
import { actionClass, foldClass, MAX_CLASS_LENGTH } from "../base/action-class.ts";
import { shorten } from "../base/text.ts";
import type { CallbackRequest } from "../callbacks/request.ts";
import type { AlertGroup } from "../nudges/alerts/alert.ts";
import type { Attachment } from "../nudges/attachments/attachment.ts";
import type { Nudge } from "../nudges/nudge.ts";
import { READ_OF_A_TEXT } from "./markup.ts";

export interface HookRequest {
  body: unknown;
  headers: IncomingHttpHeaders;
  query: Record<string, string | undefined>;
  topic?: string;
  sequenceId?: string;
  now: number;
  zone: string;
}

export interface Message {
  /** Markdown of any length. */
  text: string;
  /** Default: the token's name. */
  actionClass?: string;
  urgency?: number;
  sendAt?: number;
  /** It replaces the older message with this tag. */
  tag?: string;
  attachments?: Attachment[];
  /** Makes it a question. Picking a label makes its request. */
  choices?: Map<string, CallbackRequest>;
  /** A repeat with the same key is no second nudge. */
  key?: string;
  labels?: string[];
  /** Picks the recipient from the token's `topics`. */
  topic?: string;
}

/** Where a format hands in what it has read. Each call resolves once it is on the disk. */
export interface Inbox {
  send(message: Message): Promise<Nudge>;
  alert(group: AlertGroup): Promise<void>;
  /** Whether the token's `callbacks.allow` lists this URL's origin. */
  mayCall(url: string): boolean;
  /** Ends the messages with this tag. */
  withdraw(which: { tag: string; topic?: string }, how: "cleared" | "removed"): Promise<void>;
}

/** Another product's way of sending a notification, served at `/hooks/<name>/<token>`. */
export interface Format {
  name: string;
  description: string;
  status: number;
  /** In bytes. Default: 1 MiB. */
  bodyLimit?: number;
  /** For senders that can read only their own product's errors. */
  errorBody?(status: number, message: string, error: unknown): object;
  /** Refuses a request that is not signed with the token's `webhook_secret`. */
  verify?(request: Pick<HookRequest, "body" | "headers">, secret: string): void;
  /** Resolves to the answer that the format's senders expect. */
  receive(request: HookRequest, inbox: Inbox): Promise<string | object>;
}

/** Senders write an absent text as null, and templates turn a text of digits into a number. */
const textLike = z.union([z.string(), z.number(), z.boolean()], "expected text").nullish();

export const wholeText = textLike.transform((value) => String(value ?? ""));

/** Without what no message could show, so that no later step has to mind its length. */
export const optionalText = textLike.transform((value) => String(value ?? "").slice(0, READ_OF_A_TEXT));

/** The nearest valid class to a name that was never meant as one. */
export function classFrom(name: string): string | undefined {
  const folded = foldClass(name.slice(0, 4 * MAX_CLASS_LENGTH).replace(/\p{Cc}/gu, " "));
  return actionClass.safeParse(folded.slice(0, MAX_CLASS_LENGTH).replace(/\p{Cs}/gu, "")).data;
}

export const MAX_LABELS = 10;

/** What the gate learns from besides the text, as `name=value` without spaces. Give the most telling first. */
export function labelsFrom(pairs: (readonly [name: string, value: string | undefined])[]): string[] {
  const labels = pairs
    .filter(([, value]) => value)
    .map(([name, value]) => shorten(`${name}=${value}`, 100).replace(/[\s\p{Cc}\p{Cs}]+/gu, "_"));
  return [...new Set(labels)].slice(0, MAX_LABELS);
}
