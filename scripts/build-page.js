import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { licencesOf } from "./licences.js";
import { ROOT } from "./staleness.js";

/** Bundles web/ into dist/web. */
export async function buildPage() {
  const result = await build({
    absWorkingDir: ROOT,
    entryPoints: ["web/app.tsx", "web/index.html", "web/icon.svg"],
    outdir: "dist/web",
    loader: { ".html": "copy", ".svg": "copy" },
    metafile: true,
    target: ["chrome111", "firefox121", "safari16.4"],
    format: "esm",
    bundle: true,
    minify: true,
    logLevel: "error",
  });
  appendFileSync(join(ROOT, "dist/web/app.js"), `/*!\n${licencesOf(result)}*/\n`);
}
