import { z } from "zod";
import type { Content } from "../room-state.ts";

/**
 * The key under which each message names its outbox row. A homeserver forgets transaction ids, but by this
 * the bot finds its message in the timeline. It holds only ids, and stays outside any ciphertext.
 */
export const MARKER = "io.nudgeloop.outbox";

const marker = z.object({
  txn: z.string(),
  page: z.int(),
  last: z.boolean(),
  ref: z.string().optional(),
  /** With these two, a restored database can tell which of its plans were carried out. */
  items: z.array(z.string()).optional(),
  queued: z.int().optional(),
});
export type Marker = z.output<typeof marker>;

export function markerIn(content: Content): Marker | undefined {
  return MARKER in content ? marker.safeParse(content[MARKER]).data : undefined;
}
