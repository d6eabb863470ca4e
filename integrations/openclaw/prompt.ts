import { actorOf, type Parts, promptly } from "./parts.ts";
import { unreadIn } from "./replies.ts";

/** Puts skills and rules into every turn's prompt, and any replies that wait for its session. */
export function addPrompt({ host, bot, memory, turns }: Parts): void {
  host.on("before_prompt_build", async (event, context) => {
    const replies = unreadIn(memory, context);
    turns.start(
      context,
      replies.map(({ cursor }) => cursor),
    );
    const actor = actorOf(context);
    const request = {
      actor,
      task: event.currentUserMessage ?? event.prompt,
      context_used: turns.contextUsed.get(context.sessionKey ?? ""),
      // OpenClaw tells the time itself, and a system prompt that changes every minute cannot be cached.
      only: "skills,directives",
    };
    try {
      const { prompt } = await bot.prompt(request, promptly());
      memory.change(({ prompts }) => Object.assign(prompts, { [actor]: prompt }));
    } catch (error) {
      host.logger.warn(`nudgeloop: using the last prompt. ${(error as Error).message}`);
    }
    return {
      appendSystemContext: memory.read().prompts[actor],
      appendContext: replies.map(({ text }) => text).join("\n\n") || undefined,
    };
  });

  host.on(
    "reply_payload_sending",
    ({ sessionKey, usageState: { contextUsedTokens, contextTokenBudget } = {} }) => {
      if (sessionKey && contextUsedTokens && contextTokenBudget)
        turns.contextUsed.set(sessionKey, Math.min(1, contextUsedTokens / contextTokenBudget));
    },
  );
}
