import { onPath, type Program, runFrom, unpackDebian } from "./debian.ts";

/** The Synapse on PATH (`pipx install matrix-synapse`); otherwise Debian's. */
export async function findSynapse(): Promise<Program> {
  const installed = onPath("synapse_homeserver");
  if (installed) return { file: installed, args: [], env: {} };
  const python = await runFrom(await unpackDebian("synapse", ["matrix-synapse"]), "usr/bin/python3");
  return { ...python, args: [...python.args, "-m", "synapse.app.homeserver"] };
}
