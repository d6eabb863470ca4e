import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Metafile, type Plugin } from "esbuild";
import { MANIFEST } from "../integrations/openclaw/manifest.ts";
import manifest from "../package.json" with { type: "json" };
import { FONT_FILES, fontUrl } from "../src/stats/chart/fonts.ts";

const outdir = process.argv[2] ?? "dist";

/** The licence of every package of which the build holds a part. */
function notices(bundles: Metafile[], copied: string[]): string {
  const folders = [...bundles.flatMap(({ inputs }) => Object.keys(inputs)), ...copied].flatMap(
    (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      const texts = readdirSync(folder)
        .filter((file) => /^(licen[sc]e|notice)/i.test(file))
        .map((file) => readFileSync(join(folder, file), "utf8"));
      return [`${name} ${version} (${license})`, ...texts].join("\n\n");
    })
    .join(`\n\n${"-".repeat(78)}\n\n`);
}

const slimSdk: Plugin = {
  name: "slim-sdk",
  setup({ onResolve }) {
    onResolve({ filter: /^(matrix-bot-sdk|\.\.)$/ }, ({ path, importer }) =>
      path !== ".." || /matrix-bot-sdk.lib/.test(importer)
        ? { path: resolve("scripts/bundle/sdk-index.cjs") }
        : undefined,
    );
  },
};

/** Leaves to other files what a quick subcommand may not need, as even code that never runs must be parsed. */
const loadedLater: Plugin = {
  name: "loaded-later",
  setup({ onResolve }) {
    onResolve({ filter: /^\.\/main\.ts$/ }, () => ({ path: "./main.js", external: true }));
    onResolve({ filter: /^yaml$/ }, () => ({ path: "./yaml.cjs", external: true }));
    // Commander loads it only for subcommands that are other programs.
    onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      importer.includes("commander") ? { path: resolve("scripts/bundle/empty-module.cjs") } : undefined,
    );
  },
};

const COMMON = {
  bundle: true,
  platform: "node",
  target: "node20",
  metafile: true,
  logLevel: "warning",
} as const;

rmSync(outdir, { recursive: true, force: true });
const program = await build({
  ...COMMON,
  entryPoints: [
    "src/main.ts",
    ...readdirSync("src", { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith(".worker.ts"))
      .map((file) => join("src", file)),
  ],
  entryNames: "[name]",
  outdir,
  splitting: true,
  format: "esm",
  external: Object.keys(manifest.dependencies),
  // The SDK imports a native module that only an install script can fetch. Our encryption does not use it.
  alias: { "@matrix-org/matrix-sdk-crypto-nodejs": "./scripts/bundle/empty-module.cjs" },
  plugins: [slimSdk],
  // Bundled CommonJS packages call `require` for Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
});

// Node.js starts one small CommonJS file several milliseconds sooner than a module.
const QUICK = { ...COMMON, format: "cjs", minifyWhitespace: true, minifySyntax: true } as const;
const bin = await build({
  ...QUICK,
  entryPoints: ["src/bin.ts"],
  outfile: join(outdir, "bin.cjs"),
  external: Object.keys(manifest.dependencies).filter((name) => name !== "commander"),
  plugins: [loadedLater],
});
const yaml = await build({
  ...QUICK,
  // Its build for browsers is made of modules, and so bundles to two thirds of the size.
  platform: "browser",
  minifyIdentifiers: true,
  entryPoints: ["yaml"],
  outfile: join(outdir, "yaml.cjs"),
});

await build({
  ...COMMON,
  entryPoints: ["src/client/index.ts"],
  outfile: join(outdir, "client.js"),
  format: "esm",
});
const tsc = ["node_modules/typescript/bin/tsc", "--project", "scripts/bundle/tsconfig.client.json"];
execFileSync(process.execPath, [...tsc, "--outDir", join(outdir, "types")], { stdio: "inherit" });

const fonts = FONT_FILES.map((file) => fileURLToPath(fontUrl(file)));
for (const font of fonts) copyFileSync(font, join(outdir, basename(font)));

const plugin = await build({
  ...COMMON,
  entryPoints: ["integrations/openclaw/index.ts"],
  outdir: join(outdir, "openclaw"),
  format: "esm",
});
const pluginPackage = {
  name: manifest.name,
  version: manifest.version,
  type: "module",
  openclaw: { extensions: ["./index.js"] },
};
writeFileSync(join(outdir, "openclaw", "package.json"), JSON.stringify(pluginPackage, null, 2));
writeFileSync(join(outdir, "openclaw", "openclaw.plugin.json"), JSON.stringify(MANIFEST, null, 2));

writeFileSync(
  join(outdir, "THIRD-PARTY-NOTICES.txt"),
  notices([program.metafile, bin.metafile, yaml.metafile, plugin.metafile], fonts),
);
chmodSync(join(outdir, "bin.cjs"), 0o755);
