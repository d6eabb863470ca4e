import { z } from "zod";
import { actionClass } from "../../base/action-class.ts";
import { address, type Recipient } from "../../base/ids.ts";
import { parseOrRefuse } from "../../base/parse.ts";
import { Refusal } from "../../base/refusal.ts";
import type { Clock } from "../../base/time/clock.ts";
import type { Callbacks } from "../../callbacks/callbacks.ts";
import { isAllowed } from "../../callbacks/request.ts";
import type { Token } from "../../config/http.ts";
import type { Config } from "../../config/schema.ts";
import type { Db } from "../../db/db.ts";
import type { AlertGroup } from "../../nudges/alerts/alert.ts";
import type { Alerts } from "../../nudges/alerts/alerts.ts";
import { cutToFit, type Nudge } from "../../nudges/nudge.ts";
import type { Nudges } from "../../nudges/nudges.ts";
import type { Withdrawals } from "../../nudges/updates/withdrawals.ts";
import type { Format, HookRequest, Message } from "../../sources/format.ts";
import { followUpOf } from "../follow-up.ts";
import type { Recipients } from "../recipients.ts";

/** Many senders let people set nothing but the URL. */
export const urlOptions = z.object({
  to: address.optional().describe("The recipient, in place of the token's default_to. Write # as %23."),
  class: actionClass.optional().describe("The action class, in place of the one that the format gives."),
  urgency: z.coerce
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe("The urgency, in place of the one that the format gives. Alerts follow their severity."),
});

type Sender = z.output<typeof urlOptions> & { token: Token };

interface Parts {
  db: Db;
  clock: Clock;
  config: Pick<Config, "timezone">;
  nudges: Nudges;
  alerts: Alerts;
  callbacks: Callbacks;
  withdrawals: Withdrawals;
  recipients: Recipients;
}

/** Takes what a format has read to the token's recipient. */
export class Webhooks {
  constructor(private readonly parts: Parts) {}

  receive(
    format: Format,
    token: Token,
    request: Omit<HookRequest, "now" | "zone">,
  ): Promise<string | object> {
    if (token.webhook_secret) format.verify?.(request, token.webhook_secret);
    const sender = { token, ...parseOrRefuse(urlOptions, request.query) };
    return format.receive(
      { now: this.parts.clock(), zone: this.parts.config.timezone, ...request },
      {
        send: (message) => this.#send(sender, message),
        alert: (group) => this.#alert(sender, group),
        mayCall: (url) => isAllowed(token.callbacks, url),
        withdraw: async ({ tag, topic }, how) => {
          const to = await this.#recipient(sender, topic);
          await this.parts.db.write(() => this.parts.withdrawals.withdrawTagged(token.name, tag, to, how));
        },
      },
    );
  }

  async #send(sender: Sender, message: Message): Promise<Nudge> {
    const { token } = sender;
    const { text, topic, choices } = message;
    const { db, nudges, callbacks } = this.parts;
    if (!text.trim()) throw new Refusal("invalid", "The message has no text.");
    const to = await this.#recipient(sender, topic);
    const urgency = sender.urgency ?? message.urgency;
    const followUp = await followUpOf(this.parts.recipients, token, { urgency });
    return db.write(() => {
      const { nudge } = nudges.submit({
        source: token.name,
        kind: "nudge",
        to,
        text: cutToFit(text),
        action_class: sender.class ?? message.actionClass ?? actionClass.parse(token.name),
        urgency,
        send_at: message.sendAt,
        key: message.key,
        labels: message.labels,
        tag: message.tag,
        attachments: message.attachments,
        choices: choices?.size ? [...choices.keys()] : undefined,
        ...followUp,
      });
      for (const [label, request] of choices ?? []) callbacks.attach(nudge, label, request);
      return nudge;
    });
  }

  #recipient({ token, to }: Sender, topic?: string): Promise<Recipient> {
    const mapped = topic && Object.hasOwn(token.topics, topic) ? token.topics[topic] : undefined;
    return this.parts.recipients.authorise(token, to ?? mapped);
  }

  async #alert(sender: Sender, group: AlertGroup): Promise<void> {
    const { db, alerts } = this.parts;
    const to = await this.#recipient(sender);
    const followUp = await followUpOf(this.parts.recipients, sender.token, { urgency: 1 });
    await db.write(() =>
      alerts.report({ ...group, followUp, source: sender.token.name, to, actionClass: sender.class }),
    );
  }
}
