import { expect, onTestFinished, test, vi } from "vitest";
import { secretOf, World } from "../support/world.ts";
import { nudgeloop } from "./terminal.ts";

test("when only the waiting fails, the error says that the nudge is on its way", async () => {
  const world = new World();
  vi.stubEnv("NUDGELOOP_URL", await world.doors.server.listen({ host: "127.0.0.1", port: 0 }));
  vi.stubEnv("NUDGELOOP_TOKEN", secretOf("home"));
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await world.doors.server.close();
  });
  await expect(nudgeloop(["send", "--wait", "600", "Deploy?"])).rejects.toThrow(
    /^The bot has nudge \w+, so do not send it again\. .*wait: .*300/,
  );
  expect(world.deliver()).toHaveLength(1);
});
