import { setImmediate } from "node:timers/promises";

const SLICE_MS = 10;

/** Long synchronous work awaits the returned function between its items, to give the event loop its turn. */
export function pacer(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await setImmediate();
    since = performance.now();
  };
}
