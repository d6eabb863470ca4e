import { setImmediate } from "node:timers/promises";

const SLICE_MS = 10;

/**
 * Synchronous file calls are several times faster than asynchronous ones for many small files. Long work
 * uses them, and awaits the returned function between files to give the event loop its turn.
 */
export function pacer(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await setImmediate();
    since = performance.now();
  };
}
