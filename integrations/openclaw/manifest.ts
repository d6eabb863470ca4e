import { DEFINITIONS } from "./tool-definitions.ts";

/** The build writes this as openclaw.plugin.json. */
export const MANIFEST = {
  id: "nudgeloop",
  name: "nudgeloop",
  description: "Sends proactive messages through nudgeloop, and puts its skills and rules into the prompt.",
  activation: { onStartup: true },
  contracts: { tools: Object.keys(DEFINITIONS) },
  configSchema: {
    type: "object",
    additionalProperties: false,
    properties: {
      credentials: { type: "string", description: "The file that `nudgeloop connect openclaw` wrote." },
      recipients: {
        type: "object",
        additionalProperties: { type: "string" },
        description: "The Matrix user or room that gets the messages for a target such as telegram:123456.",
      },
    },
  },
};
