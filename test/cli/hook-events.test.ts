import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { render } from "../../src/base/markdown/render.ts";
import { DIALECTS } from "../../src/cli/hook/dialects.ts";
import { permissionText } from "../../src/cli/hook/wording.ts";
import { secretOf, World } from "../support/world.ts";
import { nudgeloop, scratchHome } from "./terminal.ts";

const EVENTS = Object.values(DIALECTS).flatMap(({ events }) => Object.keys(events));
const FIELDS = "cwd prompt tool_name tool_input last_assistant_message prompt_response turn_id agent_id";

test("no event makes the hook fail, or allow anything unasked", async () => {
  const { server } = new World().interfaces;
  scratchHome();
  vi.stubEnv("NUDGELOOP_URL", await server.listen({ host: "127.0.0.1", port: 0 }));
  vi.stubEnv("NUDGELOOP_TOKEN", secretOf("home"));
  onTestFinished(() => server.close());
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.constant("Bash"),
    fc.record({ command: fc.string() }),
  );
  const fields = fc.dictionary(fc.constantFrom(...FIELDS.split(" ")), value);
  const name = fc.constantFrom(...EVENTS, "constructor", "");
  await fc.assert(
    fc.asyncProperty(
      name,
      fc.constantFrom("a", "", "../a"),
      fields,
      async (hook_event_name, session_id, more) => {
        const event = JSON.stringify({ hook_event_name, session_id, ...more });
        const { code, stdout } = await nudgeloop(["hook"], event);
        expect(code).toBe(0);
        expect(Object.keys(JSON.parse(stdout || "{}"))).not.toContain("decision");
        expect(stdout).not.toContain('"behavior"');
      },
    ),
  );
});

test("a command that awaits permission is shown exactly, whatever the marks around it", () => {
  const marks = (...more) => fc.string({ unit: fc.constantFrom(..."`*_[]<>&\\~# a", "```", ...more) });
  fc.assert(
    fc.property(marks("\n"), marks(), marks("\n"), (command, tool_name, cwd) => {
      const { body } = render(permissionText(DIALECTS.claude, { tool_name, cwd, tool_input: { command } }));
      expect(body.slice(body.indexOf(":\n\n") + 3)).toBe(command);
    }),
    { numRuns: 500 },
  );
});
