import { print, sharedOptions, subcommand } from "./subcommand.ts";

export const doctorCommand = subcommand("doctor", "check the installation, and say how to mend it").action(
  async (_options, command) => {
    const [{ examine }, { renderReport }] = await Promise.all([
      import("./doctor/examine.ts"),
      import("./doctor/report.ts"),
    ]);
    const shared = sharedOptions(command);
    const checks = await examine(shared.config);
    const ok = checks.every(({ status }) => status !== "problem");
    print(shared, { ok, checks }, () => renderReport(checks));
    if (!ok) process.exitCode = 1;
  },
);
