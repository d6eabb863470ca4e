import { z } from "zod";
import { parseOrRefuse } from "../../base/parse.ts";
import { Refusal } from "../../base/refusal.ts";
import { ntfyTopic } from "../../config/http.ts";
import type { Attachment } from "../../nudges/attachments/attachment.ts";
import { type HookRequest, optionalText, wholeText } from "../format.ts";
import { READ_OF_A_TEXT } from "../markup.ts";
import { type Action, readActions } from "./actions.ts";
import { readContents } from "./contents.ts";
import { readDelay } from "./delay.ts";
import { CODES, refusedAs } from "./errors.ts";
import { isParameter, readParameters } from "./parameters.ts";

const PRIORITIES = new Map([
  ["min", 1],
  ["low", 2],
  ["default", 3],
  ["high", 4],
  ["max", 5],
  ["urgent", 5],
]);

const MAX_TAGS = 50;

const webUrl = optionalText.refine((url) => /^(https?:\/\/|$)/.test(url), "expected an http or https URL");
const isOn = optionalText.transform((given) => /^(1|yes|true)$/i.test(given));
const isOff = (given: string): boolean => /^(0|no|false)$/i.test(given);

const schema = z.object({
  topic: ntfyTopic.optional(),
  sequence_id: ntfyTopic.optional(),
  title: optionalText,
  message: wholeText,
  priority: optionalText
    .transform((given) => PRIORITIES.get(given.toLowerCase()) ?? Number(given))
    .pipe(z.literal([0, 1, 2, 3, 4, 5], "expected 1 to 5, min, low, default, high, max or urgent")),
  tags: z
    .preprocess(
      (given) => (Array.isArray(given) ? given.slice(0, MAX_TAGS) : given),
      z.union([z.array(z.string()), optionalText]),
    )
    .transform((given) => String(given).slice(0, READ_OF_A_TEXT).split(",", MAX_TAGS))
    .transform((tags) => tags.map((tag) => tag.trim()).filter(Boolean)),
  click: optionalText,
  attach: webUrl,
  icon: webUrl,
  filename: optionalText,
  delay: optionalText,
  markdown: isOn,
  email: optionalText,
  call: optionalText,
  cache: optionalText,
  template: optionalText.refine(
    (given) => !given || isOff(given),
    "ntfy's templates are not supported. Use the format that fits the sender.",
  ),
  unifiedpush: isOn.refine((on) => !on, "nudgeloop is no UnifiedPush distributor"),
});

const compiled = z.compile(schema);

/** What a request asks ntfy to publish. */
export interface Publication extends z.output<typeof schema> {
  actions: Action[];
  files: Attachment[];
  sendAt: number | undefined;
  /** The parameters that were given and have no effect here. */
  ignored: string[];
}

/** The path wins over the body, and the body over the headers unless its field is empty, as in ntfy. */
export async function readPublication(request: HookRequest): Promise<Publication> {
  const parameters = await readParameters(request);
  const { fields, files } = await readContents(request, parameters);
  const given: Record<string, unknown> = parameters;
  for (const name of Object.keys(fields).filter(isParameter)) {
    const value = fields[name];
    if (Array.isArray(value) ? value.length > 0 : value || (name === "message" && value === 0))
      given[name] = value;
  }
  const parsed = parse(Object.assign(given, addressIn(request)));
  const { icon, email, call, cache, delay } = parsed;
  const unhonoured = { icon, email, call, cache: isOff(cache) };
  // V8 is slow to add fields to a spread copy.
  return Object.assign(parsed, {
    files,
    actions: refusedAs("actions", () => readActions(given.actions)),
    sendAt: delay ? await readDelay(delay, request) : undefined,
    ignored: Object.entries(unhonoured).flatMap(([name, isGiven]) => (isGiven ? name : [])),
  });
}

/** ntfy has no page for a path that is no topic. */
export function addressIn({ topic, sequenceId }: HookRequest): { topic?: string; sequence_id?: string } {
  const address = { ...(topic && { topic }), ...(sequenceId && { sequence_id: sequenceId }) };
  for (const [name, value] of Object.entries(address)) {
    const [issue] = ntfyTopic.safeParse(value).error?.issues ?? [];
    if (issue) throw new Refusal("not_found", `${name}: ${issue.message}`);
  }
  return address;
}

function parse(given: Record<string, unknown>): z.output<typeof schema> {
  const { data, error } = compiled.safeParse(given);
  if (data) return data;
  const fault = Object.keys(CODES).find((name) => name === error?.issues[0]?.path[0]) as
    | keyof typeof CODES
    | undefined;
  const refuse = (): z.output<typeof schema> => parseOrRefuse(schema, given);
  return fault ? refusedAs(fault, refuse) : refuse();
}
