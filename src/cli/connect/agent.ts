import type { HookOptions } from "../hook/options.ts";
import type { Edit } from "./settings-file.ts";

/** How an agent is to reach the bot. */
export interface Setup extends HookOptions {
  /** The paths of our program, our OpenClaw plugin and the agent's secret. */
  program: string;
  plugin: string;
  credentials: string;
  undo?: boolean;
}

export interface Agent {
  title: string;
  nextStep: string;
  edits(setup: Setup): Edit[];
}
