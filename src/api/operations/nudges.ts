import { z } from "zod";
import { SECOND } from "../../base/clock.ts";
import { address } from "../../base/ids.ts";
import { Refusal } from "../../base/refusal.ts";
import { timestamp } from "../../base/timestamp.ts";
import type { Db } from "../../db/db.ts";
import { type Draft, MAX_TEXT_BYTES } from "../../nudges/nudge.ts";
import type { Nudges } from "../../nudges/nudges.ts";
import type { NudgeStore } from "../../nudges/store.ts";
import type { Waiters } from "../../nudges/waiters.ts";
import { isAdmin, type Operation, operation } from "../operation.ts";
import type { Recipients } from "../recipients.ts";
import { detailFields, detailsOf, nudgeView, viewOf } from "./nudge-fields.ts";

const MAX_WAIT_SECONDS = 300;

const text = z
  .string()
  .refine((given) => given.trim() !== "", "must not be empty")
  .refine((given) => Buffer.byteLength(given) <= MAX_TEXT_BYTES, `must be at most ${MAX_TEXT_BYTES} bytes`);

interface Parts {
  db: Db;
  store: NudgeStore;
  nudges: Nudges;
  waiters: Waiters;
  recipients: Recipients;
}

export function nudgeOperations({ db, store, nudges, waiters, recipients }: Parts): Operation[] {
  return [
    operation({
      description:
        "Send a person or room a nudge. The gate sends it now, defers it, or keeps it for the daily digest; " +
        "`decision` and `reason` say which. A held nudge still arrives, so do not send it again.",
      http: { method: "POST", path: "/v1/nudges", status: 202 },
      tool: "send_nudge",
      input: z.strictObject({
        to: address.nullish().describe("A user id, room id or alias. Default: the token's default_to."),
        text: text.describe("Markdown."),
        ...detailFields,
        send_at: timestamp.nullish().describe("Judge and send it then, such as 2027-01-31T09:30:00Z."),
        expires_at: timestamp.nullish().describe("Drop it rather than send it after this."),
        dry_run: z.boolean().nullish().describe("Only ask what the gate would do."),
      }),
      output: nudgeView,
      async run(input, { token }) {
        if (input.send_at && input.expires_at && input.expires_at <= input.send_at) {
          throw new Refusal("invalid", "expires_at: must be after send_at");
        }
        const draft: Draft = {
          ...detailsOf(input, token),
          kind: "nudge",
          to: await recipients.authorise(token, input.to ?? undefined, { addressee: input.for ?? undefined }),
          text: input.text,
          sendAt: input.send_at ?? undefined,
          expiresAt: input.expires_at ?? undefined,
        };
        return viewOf(input.dry_run ? nudges.preview(draft) : await db.write(() => nudges.submit(draft)));
      },
    }),
    operation({
      description:
        "Read a nudge's outcome and the person's reply. With `wait`, answer as soon as there is one.",
      http: { method: "GET", path: "/v1/nudges/:id" },
      tool: "get_nudge",
      input: z.strictObject({
        id: z.string(),
        wait: z.coerce
          .number("expected seconds, such as 30")
          .min(0)
          .max(MAX_WAIT_SECONDS, `must be at most ${MAX_WAIT_SECONDS} seconds`)
          .default(0)
          .describe("Seconds to wait."),
      }),
      output: nudgeView,
      async run({ id, wait }, caller) {
        const found = store.byId(id);
        const readable = found?.source === caller.token.name || isAdmin(caller.token) ? found : undefined;
        const nudge =
          readable && wait > 0 ? await waiters.answerTo(id, wait * SECOND, caller.signal()) : readable;
        if (!nudge) throw new Refusal("not_found", "id: this token has sent no such nudge");
        return viewOf(nudge);
      },
    }),
  ];
}
