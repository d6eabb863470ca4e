import { z } from "zod";
import { address, isRoomId } from "../../base/ids.ts";
import { Refusal } from "../../base/refusal.ts";
import type { Clock } from "../../base/time/clock.ts";
import { SECOND } from "../../base/time/clock.ts";
import { refuseUnlessAllowed } from "../../callbacks/request.ts";
import type { Db } from "../../db/db.ts";
import { attachments, MAX_UPLOAD_BYTES } from "../../nudges/attachments/attachment.ts";
import type { Entry } from "../../nudges/deliveries/delivery.ts";
import type { Waiters } from "../../nudges/deliveries/waiters.ts";
import type { Draft } from "../../nudges/nudge.ts";
import { request } from "../../nudges/nudge.ts";
import type { Nudges } from "../../nudges/nudges.ts";
import type { Preferences } from "../../people/preferences.ts";
import { followUpOf } from "../follow-up.ts";
import { isAdmin, type Operation, operation } from "../operation.ts";
import type { Recipients } from "../recipients.ts";
import type { Viewer } from "./nudge-fields.ts";
import { addressee, nudgeView, previewView, viewOf, waitSeconds } from "./nudge-fields.ts";
import { readSendAt, sendAt } from "./send-at.ts";

interface Parts extends Viewer {
  db: Db;
  clock: Clock;
  preferences: Preferences;
  nudges: Nudges;
  waiters: Waiters;
  recipients: Recipients;
}

export function nudgeOperations(parts: Parts): Operation[] {
  const { db, clock, preferences, lookup, nudges, waiters, recipients } = parts;
  return [
    operation({
      description:
        "Send a person or room a nudge. The gate sends it now, defers it, or keeps it for the daily digest; " +
        "`decision` and `reason` say which. A held nudge still arrives, so do not send it again. " +
        "With `choices` or `ask` it is a question: get its `answer` from get_nudge with `wait`.",
      http: { method: "POST", path: "/v1/nudges", status: 202, bodyLimit: MAX_UPLOAD_BYTES },
      tool: "send_nudge",
      input: z.strictObject({
        to: address.nullish().describe("A user id, room id or alias. Default: the token's default_to."),
        for: addressee,
        ...request.shape,
        send_at: sendAt,
        attachments: attachments.nullish().describe("Up to ten files of 15 MiB. A picture shows inline."),
        dry_run: z.boolean().nullish().describe("Only ask what the gate would do."),
      }),
      output: nudgeView,
      async run({ dry_run, ...input }, { token }) {
        if (input.callback_url) refuseUnlessAllowed(token.callbacks, input.callback_url, "callback_url");
        const to = await recipients.authorise(token, input.to ?? undefined, {
          addressee: input.for ?? undefined,
        });
        const zone = (): string => preferences.zone(input.for ?? to, isRoomId(to) ? to : undefined);
        const send_at = readSendAt(input.send_at, clock(), zone);
        if (send_at && input.expires_at && input.expires_at <= send_at)
          throw new Refusal("invalid", "expires_at: must be after send_at");
        const followUp = await followUpOf(recipients, token, input);
        const draft: Draft = { source: token.name, kind: "nudge", ...input, ...followUp, to, send_at };
        return dry_run
          ? previewView(lookup, nudges.preview(draft, isAdmin(token)), token)
          : db.write(() => viewOf(parts, nudges.submit(draft), token));
      },
    }),
    operation({
      description:
        "Read a nudge's outcome, reply, answer and acknowledgement. With `wait`, return as soon as the person responds.",
      http: { method: "GET", path: "/v1/nudges/:id" },
      tool: "get_nudge",
      input: z.strictObject({
        id: z.string(),
        wait: waitSeconds,
      }),
      output: nudgeView,
      async run({ id, wait }, caller) {
        const read = (): Entry => {
          const entry = lookup.byId(id);
          if (entry && (entry.nudge.source === caller.token.name || isAdmin(caller.token))) return entry;
          throw new Refusal("not_found", "id: this token has sent no such nudge");
        };
        if (wait > 0) await waiters.answerTo(read().nudge, wait * SECOND, caller.signal());
        return viewOf(parts, read(), caller.token);
      },
    }),
  ];
}
