import { z } from "zod";
import { userId } from "../base/ids.ts";
import { iso, timestamp } from "../base/time/timestamp.ts";
import { foldWords } from "../base/words.ts";
import { FOLLOW_UP_LIMIT, followUp } from "../config/follow-up.ts";
import type { Nudge } from "./nudge.ts";

/** As many as there are keycap emoji from 1️⃣. */
export const MAX_CHOICES = 9;
export const MAX_LABEL_LENGTH = 200;

const label = z.string().trim().min(1, "must not be empty").max(MAX_LABEL_LENGTH, { abort: true });

export const callbackUrl = z
  .string()
  .max(2048, { abort: true })
  .check(z.url({ protocol: /^https?$/, error: "expected an http or https URL" }));

/** The fields with which a sender asks for a response. */
export const responseRequest = z.object({
  choices: z
    .array(label)
    .min(1, `expected 1 to ${MAX_CHOICES} labels`)
    .max(MAX_CHOICES, `expected 1 to ${MAX_CHOICES} labels`)
    .refine((labels) => new Set(labels.map(foldWords)).size === labels.length, "two labels are the same")
    .nullish()
    .describe("Makes it a question, which a tap, a number or a label answers."),
  ask: z.boolean().nullish().describe("Makes it a question that takes words."),
  callback_url: callbackUrl
    .nullish()
    .describe("Gets this nudge's events. The token's callbacks.allow must list its origin."),
  ...followUp.shape,
});

/** `by` is null once that person has erased their history. */
const deed = z.object({ by: userId.nullable(), at: timestamp });

/** What became of that request. Each part is set once. */
export const response = z.object({
  answer: deed.extend({ choice: z.string().nullable(), text: z.string().nullable() }).optional(),
  acknowledged: deed.optional(),
  /** Why it stopped waiting without one. */
  closed: z.enum(["expired", "resolved", "cancelled", "replaced"]).optional(),
});

type ResponseRequest = z.output<typeof responseRequest>;
export type Response = z.output<typeof response>;
export type Answer = NonNullable<Response["answer"]>;

/** An answer or an acknowledgement as the API and the export show it. */
export function withIsoTime<Deed extends { at: number }>(
  given: Deed | undefined,
): (Omit<Deed, "at"> & { at: string }) | undefined {
  return given && { ...given, at: iso(given.at) };
}

export function isQuestion({ choices, ask }: Pick<Nudge, "choices" | "ask">): boolean {
  return Boolean(choices || ask);
}

/** It repeats or escalates until someone acknowledges it. */
export function insists(nudge: Pick<Nudge, "repeat_every" | "escalate_after">): boolean {
  return Boolean(nudge.repeat_every || nudge.escalate_after);
}

/** Such a nudge always has a message of its own, as a list has no way to take the response. */
export function asksForResponse(nudge: ResponseRequest): boolean {
  return isQuestion(nudge) || insists(nudge);
}

export function awaitsAnswer(nudge: Nudge, now: number): boolean {
  return isQuestion(nudge) && !nudge.answer && isLive(nudge, now);
}

export function awaitsAcknowledgement(nudge: Nudge, now: number): boolean {
  return (insists(nudge) || nudge.kind === "alert") && !nudge.acknowledged && isLive(nudge, now);
}

/** Its repeats and its escalation, if it has any, still go on. */
export function isFollowedUp(nudge: Nudge, now: number): boolean {
  return (
    awaitsAcknowledgement(nudge, now) &&
    now < Math.max(nudge.created_at, nudge.send_at ?? 0) + FOLLOW_UP_LIMIT
  );
}

/** An alert stays open while it fires, even once it is acknowledged. */
export function isOpen(nudge: Nudge, now: number): boolean {
  const fires = nudge.kind === "alert" && isLive(nudge, now);
  return fires || awaitsAnswer(nudge, now) || awaitsAcknowledgement(nudge, now);
}

function isLive({ closed, text, expires_at }: Nudge, now: number): boolean {
  return !closed && Boolean(text) && now < (expires_at ?? Number.POSITIVE_INFINITY);
}
