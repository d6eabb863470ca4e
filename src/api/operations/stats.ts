import { z } from "zod";
import { recipient, roomId } from "../../base/ids.ts";
import { type Stats, WINDOW } from "../../feedback/stats.ts";
import { isAdmin, type Operation, operation } from "../operation.ts";

const amount = z.int();

export const statsView = z.object({
  stats: z.array(
    z.object({
      action_class: z.string(),
      total_settled: amount,
      total_all_time: amount,
      pending: amount,
      not_sent: amount,
      accepted: amount,
      dismissed: amount,
      ignored: amount,
      irrelevant: amount,
      accept_prob: z.number(),
    }),
  ),
});

export function statsOperations({ stats }: { stats: Stats }): Operation[] {
  return [
    operation({
      description:
        `How each class of nudge has been received. The four outcome counts cover a class's newest ${WINDOW} ` +
        "settled nudges, and accept_prob is (accepted + 1) / (settled + 2) over those.",
      http: { method: "GET", path: "/v1/stats" },
      tool: "get_proactive_feedback_stats",
      input: z.strictObject({ recipient: recipient.optional(), room: roomId.optional() }),
      output: statsView,
      run: (filter, { token }) => ({
        stats: stats.byClass({ ...filter, source: isAdmin(token) ? undefined : token.name }),
      }),
    }),
  ];
}
