import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "nudgeloop");
const ROOT = join(CACHE, "synapse");

/** How to run Synapse. Its own arguments go after `args`. */
export interface SynapseCommand {
  file: string;
  args: string[];
  env: Record<string, string>;
}

/** The Synapse on PATH; otherwise Debian sid's, unpacked into the user's cache on first use. */
export async function findSynapse(): Promise<SynapseCommand> {
  const installed = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "synapse_homeserver"))
    .find((file) => existsSync(file));
  if (installed) return { file: installed, args: [], env: {} };
  if (!existsSync(ROOT)) await unpackFromDebian();
  return throughOwnLoader();
}

/** Sid's Python needs sid's C library, so it starts through that library's loader. */
async function throughOwnLoader(): Promise<SynapseCommand> {
  const lib = join(ROOT, "usr/lib");
  const folders = (await readdir(lib)).filter((name) => name.includes("-linux-gnu"));
  const files = await Promise.all(
    folders.map(async (folder) => (await readdir(join(lib, folder))).map((name) => join(lib, folder, name))),
  );
  const loader = files.flat().find((file) => /\/ld(-linux[^/]*|64)\.so\.\d$/.test(file));
  if (!loader) throw new Error(`${ROOT} is incomplete. Delete it and try again.`);
  return {
    file: loader,
    args: ["--library-path", dirname(loader), join(ROOT, "usr/bin/python3"), "-m", "synapse.app.homeserver"],
    env: { PYTHONHOME: join(ROOT, "usr"), PYTHONPATH: join(lib, "python3/dist-packages") },
  };
}

/** Works in a folder of its own and ends with one rename, so several processes may install at once. */
async function unpackFromDebian(): Promise<void> {
  const mirror = await debianMirror();
  console.error(`Unpacking Synapse from Debian into ${ROOT} (once).`);
  await mkdir(CACHE, { recursive: true });
  const work = await mkdtemp(join(CACHE, "unpacking-"));
  try {
    const root = join(work, "root");
    for (const deb of await download(mirror, work)) await run("dpkg-deb", ["-x", deb, root]);
    await rename(root, ROOT).catch((error: unknown) => {
      if (!existsSync(ROOT)) throw error;
    });
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

/** With an empty status file, apt fetches every dependency and leaves the system's packages alone. */
async function download(mirror: string, work: string): Promise<string[]> {
  const archives = join(work, "cache/archives");
  await mkdir(join(work, "lists/partial"), { recursive: true });
  await mkdir(join(archives, "partial"), { recursive: true });
  await writeFile(join(work, "status"), "");
  await writeFile(join(work, "sources.list"), `deb [signed-by=${KEYRING}] ${mirror} sid main\n`);
  const options = [
    `Dir::Etc::sourcelist=${join(work, "sources.list")}`,
    "Dir::Etc::sourceparts=-",
    `Dir::State::lists=${join(work, "lists")}`,
    `Dir::State::status=${join(work, "status")}`,
    `Dir::Cache=${join(work, "cache")}`,
    "Debug::NoLocking=1",
    "Acquire::Retries=3",
  ].flatMap((option) => ["-o", option]);
  await run("apt-get", [...options, "update"]);
  await run("apt-get", [
    ...options,
    ...["install", "-y", "--download-only", "--no-install-recommends", "matrix-synapse"],
  ]);
  return (await readdir(archives))
    .filter((name) => name.endsWith(".deb"))
    .map((name) => join(archives, name));
}

async function debianMirror(): Promise<string> {
  const help = "Put synapse_homeserver on PATH: pipx install matrix-synapse";
  if (!existsSync(KEYRING)) throw new Error(`Synapse is not installed, and this is not Debian. ${help}`);
  const format = "$(REPO_URI) $(RELEASE) $(COMPONENT)";
  const { stdout } = await run("apt-get", ["indextargets", "--no-release-info", "--format", format]);
  // Only Debian's own archive has the `-updates` suite; vendors' archives also have a `main` component.
  const sources = stdout.split("\n").map((line) => line.split(" "));
  const [mirror] =
    sources.find(([, release]) => release?.endsWith("-updates")) ??
    sources.find(([uri]) => /\/debian\/?$/.test(uri ?? "")) ??
    [];
  if (!mirror) throw new Error(`Synapse is not installed, and apt names no Debian mirror. ${help}`);
  return mirror;
}
