import { print, sharedOptions, subcommand } from "./subcommand.ts";

export const healthCommand = subcommand("health", "exit with 0 only if the running bot is healthy").action(
  async (_options, command) => {
    const [{ loadConfig }, { askHealth }] = await Promise.all([
      import("../config/load.ts"),
      import("./doctor/running.ts"),
    ]);
    const shared = sharedOptions(command);
    const { url, health } = await askHealth(loadConfig(shared.config).http);
    const answer = health ?? { healthy: false, problem: `Nothing listens at ${url}.` };
    print(shared, answer, ({ healthy, problem }) => (healthy ? "healthy" : `unhealthy: ${problem}`));
    if (!answer.healthy) process.exitCode = 1;
  },
);
