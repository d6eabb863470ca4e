import { STATUS_CODES } from "node:http";
import { z } from "zod";
import { parseOrRefuse } from "../base/parse.ts";
import { iso } from "../base/time/timestamp.ts";
import { URGENT } from "../gate/candidate.ts";
import { MAX_UPLOAD_BYTES } from "../nudges/attachments/attachment.ts";
import { jsonIfMeant, readPayload, tryJson } from "./body.ts";
import { type Format, optionalText } from "./format.ts";
import { asWritten, bold, clip, inline, join, link } from "./markup.ts";

/** By the lowest priority of each band in Gotify's Android app: silent, an icon, a sound, a pop-up. */
const URGENCIES = [
  [10, 1],
  [8, URGENT],
  [4, undefined],
  [1, 0.3],
  [Number.NEGATIVE_INFINITY, 0.1],
] as const;

/** Extras are free-form, so one of another shape is no fault. */
const extras = z.object({
  "client::display": z.object({ contentType: optionalText }).optional().catch(undefined),
  "client::notification": z
    .object({ click: z.object({ url: optionalText }).optional().catch(undefined), bigImageUrl: optionalText })
    .optional()
    .catch(undefined),
});

const message = z.object({
  message: optionalText.pipe(z.string().trim().min(1, "required")),
  title: optionalText,
  priority: optionalText
    .refine((given) => /^(-?\d+)?$/.test(given), "expected a whole number, from 0 to 10")
    .transform((given) => (given ? Number(given) : undefined)),
  extras: z
    .preprocess((given) => (typeof given === "string" ? tryJson(given) : given), z.unknown())
    .optional(),
});

export const gotify: Format = {
  name: "gotify",
  description: "Gotify's `POST /message`: `message`, `title`, `priority` and `extras`, as JSON or a form.",
  status: 200,
  bodyLimit: MAX_UPLOAD_BYTES,
  errorBody: (status, errorDescription) => ({
    error: STATUS_CODES[status],
    errorCode: status,
    errorDescription,
  }),
  async receive(request, inbox): Promise<object> {
    const { text, fields: found, files } = await readPayload(request);
    // Refuses JSON with a mistake in it.
    if (!found) jsonIfMeant(text);
    const fields = found ?? { message: text || request.query.message };
    const given = parseOrRefuse(message, { message: fields.text, ...request.query, ...fields });
    const { title, priority } = given;
    const { "client::display": display, "client::notification": more } =
      extras.safeParse(given.extras).data ?? {};
    const body = display?.contentType === "text/markdown" ? clip(given.message) : asWritten(given.message);
    const links = join([link("Open", more?.click?.url ?? ""), link("Image", more?.bigImageUrl ?? "")], " · ");
    const nudge = await inbox.send({
      text: join([bold(inline(title)), body, links], "\n\n"),
      urgency: priority === undefined ? undefined : URGENCIES.find(([from]) => priority >= from)?.[1],
      attachments: files,
    });
    return {
      // Gotify's ids are numbers that grow. A count would tell each token how much the others send.
      id: nudge.created_at,
      appid: 1,
      message: clip(given.message),
      title: title || nudge.source,
      priority: priority ?? 0,
      date: iso(nudge.created_at),
    };
  },
};
