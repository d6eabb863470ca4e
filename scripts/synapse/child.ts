import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

const MAX_OUTPUT = 2 ** 24;

/** All that this process has started, oldest first. */
export const children = new Set<Child>();

process.once("exit", () => {
  for (const child of children) child.process.kill("SIGKILL");
});

/** A child process that keeps its newest output, and ends when this process exits. */
export class Child {
  /** Standard output and standard error, as they came. */
  output = "";
  /** The exit code, or null after a signal. */
  readonly exited: Promise<number | null>;
  readonly process: ChildProcess;
  hasEnded = false;

  constructor(file: string, args: string[], options: { cwd: string; env?: Record<string, string> }) {
    const child = spawn(file, args, { cwd: options.cwd, env: { ...process.env, ...options.env } });
    const record = (text: string): void => {
      this.output += text;
      if (this.output.length > MAX_OUTPUT) this.output = this.output.slice(-MAX_OUTPUT / 2);
    };
    child.stdout.setEncoding("utf8").on("data", record);
    child.stderr.setEncoding("utf8").on("data", record);
    child.on("error", (error) => record(error.message));
    children.add(this);
    this.process = child;
    this.exited = new Promise((resolve) => {
      child.on("close", (code) => {
        this.hasEnded = true;
        resolve(code);
      });
    });
  }

  /** Resolves once `url` answers 200. Fails with the output if the process ends or takes two minutes. */
  async answers(url: string): Promise<void> {
    const deadline = Date.now() + 120_000;
    while (!this.hasEnded && Date.now() < deadline) {
      const response = await fetch(url).catch(() => undefined);
      await response?.body?.cancel();
      if (response?.ok) return;
      await sleep(25);
    }
    await this.end("SIGKILL");
    throw new Error(`${url} never answered 200:\n${this.output.slice(-4000)}`);
  }

  end(signal: NodeJS.Signals): Promise<number | null> {
    this.process.kill(signal);
    return this.exited;
  }
}
