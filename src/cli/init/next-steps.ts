import { resolve } from "node:path";
import { shellWord } from "../shell-word.ts";
import type { Written } from "./files.ts";
import type { Answers } from "./interview.ts";

const FIRST_NUDGE = JSON.stringify({ text: "Time to stretch?", action_class: "hello" });

export function nextSteps({ user, admin }: Answers, written: Written, needsReset: boolean): string {
  const { config, registration, url, token } = written;
  const nudgeloop = config === "config.yaml" ? "nudgeloop" : `nudgeloop -c ${shellWord(config)}`;
  const steps = [
    registration && [
      "Let the homeserver read the registration, or a copy of it, and restart it. In Synapse's homeserver.yaml:",
      `app_service_config_files: [${JSON.stringify(resolve(registration))}]`,
    ],
    needsReset && [
      `Another client has set up encryption for ${user}. If only the bot uses that account, hand it over:`,
      `${nudgeloop} encryption reset`,
    ],
    ["Start the bot:", `${nudgeloop} run`],
    [
      "Send a nudge from another terminal:",
      `curl ${url}/v1/nudges -H 'Authorization: Bearer ${token}' -d '${FIRST_NUDGE}'`,
    ],
    [`As ${admin}, accept the bot's invite, answer the nudge with 👍, and send !stats.`],
  ].filter((step) => Array.isArray(step));
  return [
    `Wrote ${registration ? `${config} and ${registration}` : config}, which only you can read.`,
    ...steps.map((lines, index) => `${index + 1}. ${lines.join("\n     ")}`),
    `If anything fails, run: ${nudgeloop} doctor`,
  ].join("\n\n");
}
