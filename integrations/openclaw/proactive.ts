import { basename, join } from "node:path";
import { shorten } from "../../src/base/text.ts";
import type { NudgeRequest } from "../../src/client/types.ts";
import type { Host, Outgoing } from "./host.ts";
import type { Route } from "./memory.ts";
import { MAX_CLASS_LENGTH, type Parts, promptly } from "./parts.ts";
import { expectReply } from "./replies.ts";
import type { Turn, Turns } from "./turns.ts";

const UPLOAD_SECONDS = 10;

/** Hands the messages of cron jobs and heartbeats to the bot. Whatever it does not take, OpenClaw sends itself. */
export function addProactive(parts: Parts): void {
  const { host, bot, memory, turns } = parts;

  host.on("cron_changed", ({ jobId, job }) => {
    if (job?.name) turns.jobs.set(jobId, job.name);
  });

  // The bot is not in OpenClaw's direct rooms, so a message for one must go to its person.
  host.on("message_received", ({ from }, { channelId, conversationId }) => {
    const person = /^matrix:(@.+)$/.exec(from)?.[1];
    if (channelId === "matrix" && person && conversationId)
      memory.change(({ directRooms }) => Object.assign(directRooms, { [matrixId(conversationId)]: person }));
  });

  host.on("message_sending", async (message, { channelId: channel, accountId }) => {
    const turn = turns.thatSaid(message.content);
    const route = { channel, to: message.to, accountId };
    const to = turn?.isProactive && recipientOf(route, parts);
    if (!turn || !to) return undefined;
    try {
      const nudge = {
        to,
        action_class: classOf(turn, turns),
        ...turn.estimates,
        ...(await contentOf(message, turn, host)),
      };
      const { id } = await bot.send(nudge, promptly(UPLOAD_SECONDS));
      if (id) expectReply(memory, id, { ...sessionOf(route, to, host), route });
      return { cancel: true, cancelReason: "nudgeloop delivers it" };
    } catch (error) {
      host.logger.warn(`nudgeloop: OpenClaw sends this message itself. ${(error as Error).message}`);
      return undefined;
    }
  });
}

function matrixId(target: string): string {
  return target.replace(/^(matrix:)?((room|channel|user):)?/, "");
}

/** A message on another channel stays there, unless the settings say whose it is. */
function recipientOf({ channel, to }: Route, { host, memory }: Parts): string | undefined {
  const id = channel === "matrix" ? matrixId(to) : to.replace(`${channel}:`, "");
  const named = host.pluginConfig?.recipients?.[`${channel}:${id}`];
  return named ?? (channel === "matrix" ? (memory.read().directRooms[id] ?? id) : undefined);
}

/** The session in which the recipient talks to the agent. A cron job's own ends with its run. */
function sessionOf(
  { channel, to, accountId }: Route,
  recipient: string,
  host: Host,
): { agentId: string; sessionKey: string } {
  const id = channel === "matrix" ? recipient : to.replace(`${channel}:`, "");
  const peer = { kind: recipient.startsWith("@") ? "direct" : "channel", id } as const;
  const { agentId, sessionKey } = host.runtime.channel.routing.resolveAgentRoute({
    cfg: host.config,
    channel,
    accountId,
    peer,
  });
  return { agentId, sessionKey };
}

function classOf({ jobId, sessionKey, trigger = "cron" }: Turn, { jobs }: Turns): string {
  const id = trigger === "cron" && (jobId ?? /:cron:([^:]+)/.exec(sessionKey ?? "")?.[1]);
  return shorten((id && jobs.get(id)?.trim()) || trigger, MAX_CLASS_LENGTH);
}

/** OpenClaw's own loader checks addresses, and refuses a file outside the agent's workspace and the media folder. */
async function contentOf(
  { content, metadata }: Outgoing,
  { workspaceDir }: Turn,
  host: Host,
): Promise<Pick<NudgeRequest, "text" | "attachments">> {
  const localRoots = [
    join(host.runtime.state.resolveStateDir(process.env), "media"),
    ...(workspaceDir ? [workspaceDir] : []),
  ];
  const attachments = await Promise.all(
    (metadata?.mediaUrls ?? []).map(async (url) => {
      const { buffer, fileName } = await host.runtime.media.loadWebMedia(url, {
        optimizeImages: false,
        workspaceDir,
        localRoots,
      });
      return { name: fileName ?? basename(url), data: buffer.toString("base64") };
    }),
  );
  const text = content.trim() || attachments.map(({ name }) => name).join(", ");
  return attachments.length > 0 ? { text, attachments } : { text };
}
