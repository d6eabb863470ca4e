import { z } from "zod";
import { actionClass } from "../base/action-class.ts";
import type { Recipient, UserId } from "../base/ids.ts";
import { share } from "../base/share.ts";
import { DAY } from "../base/time/clock.ts";
import { timestamp } from "../base/time/timestamp.ts";
import { type Candidate, DEFAULT_URGENCY, QUIET, URGENT } from "../gate/candidate.ts";
import type { FileInfo } from "../matrix/send/outgoing.ts";
import type { Attachment } from "./attachments/attachment.ts";
import { type Response, responseRequest } from "./response.ts";

/** Fits one encrypted event as both plain text and ordinary HTML. */
export const MAX_TEXT_BYTES = 16_384;

/** How long a nudge's text outlives its outcome. */
export const TEXT_LIFETIME = 30 * DAY;

/** How long a key outlives its last use. */
export const KEY_LIFETIME = 30 * DAY;

/** What a sender may say of a nudge, whoever delivers it. Many clients write null for what they leave out. */
export const details = z.object({
  action_class: actionClass.describe("The kind of nudge, such as weather. The bot learns for each class."),
  benefit_band: share.nullish().describe("How much it helps if wanted: 0, 0.15, 0.4 (default), 0.7 or 1."),
  urgency: share.nullish().describe("Default 0.5. From 0.9 it skips quiet hours and learning."),
  cost_tokens: z.int().min(0).max(1e9).nullish().describe("Model tokens that acting on it would cost."),
  note: z.string().max(300).nullish().describe("For the sender's own records; the person does not see it."),
  skill: z.string().min(1).max(64).nullish().describe("The skill that led to it."),
  key: z.string().min(1).max(255).nullish().describe("A repeat with the same key returns the first nudge."),
});

/** What a sender asks for. The API reads these fields, and the database and the export keep them as they are. */
export const request = details.extend({
  text: z
    .string()
    .refine((given) => given.trim() !== "", "must not be empty")
    .refine((given) => Buffer.byteLength(given) <= MAX_TEXT_BYTES, `must be at most ${MAX_TEXT_BYTES} bytes`)
    .describe("Markdown."),
  send_at: timestamp.nullish().describe("Judge and send it then, such as 2027-01-31T09:30:00Z."),
  expires_at: timestamp.nullish().describe("Drop it rather than send it after this."),
  tag: z
    .string()
    .min(1)
    .max(255)
    .nullish()
    .describe("A newer nudge with this tag, to this recipient, replaces it."),
  ...responseRequest.shape,
});

export type Details = z.output<typeof details>;
export type NudgeRequest = z.output<typeof request>;

export interface Nudge extends Omit<NudgeRequest, "text">, Response {
  seq: number;
  id: string;
  /** A token's name, or a name with a colon for the bot's own: `chat:reminder`, `routine:<skill>`. */
  source: string;
  /** `logged` is another program's message. */
  kind: Draft["kind"] | "logged";
  created_at: number;
  /** Grows with each change of what its messages show. */
  revision: number;
  /** Absent from a logged nudge, and once it has been erased. */
  text?: string | null;
  /** What a webhook says of it besides its text, such as `severity=warning`. The gate learns from them as from words. */
  labels?: string[] | null;
  /** What the gate goes on learning from, once the text of a rated nudge has been erased. */
  word_hashes?: number[] | null;
  /** They are erased with the text. */
  files?: FileInfo[] | null;
  /** Of a message about alerts that is not their first: the ids of the nudges that announced them. */
  follows?: string[] | null;
}

export type NewNudge = Omit<Nudge, "seq" | "id" | "revision"> & { id?: string };

/** A nudge that the bot is to deliver. */
export interface Draft extends NudgeRequest, Pick<Nudge, "follows" | "closed" | "labels"> {
  source: string;
  kind: Exclude<Candidate["kind"], "question">;
  to: Recipient;
  /** In a shared room, the one person whose answer counts. */
  for?: UserId | null;
  attachments?: Attachment[] | null;
}

/** A webhook's sender cannot shorten its message and try again, so a long one is cut and not refused. */
export function cutToFit(text: string): string {
  if (Buffer.byteLength(text) <= MAX_TEXT_BYTES) return text;
  const room = new Uint8Array(MAX_TEXT_BYTES - Buffer.byteLength("…"));
  return `${text.slice(0, new TextEncoder().encodeInto(text, room).read)}…`;
}

export function isFromToken({ source }: Pick<Nudge, "source">): boolean {
  return !source.includes(":");
}

export function isUrgent({ urgency }: Pick<Nudge, "urgency">): boolean {
  return (urgency ?? DEFAULT_URGENCY) >= URGENT;
}

/** It is not worth a sound. */
export function isQuiet({ urgency }: Pick<Nudge, "urgency">): boolean {
  return (urgency ?? DEFAULT_URGENCY) <= QUIET;
}

/** When its sender meant it to arrive. */
export function meantFor({ created_at, send_at }: NewNudge): number {
  return Math.max(created_at, send_at ?? 0);
}
