// Bundles the app into the wheel's files, or into the folder given.
import { cp, rm } from "node:fs/promises";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "../rushes_services/web/static";
await rm(outdir, { recursive: true, force: true });
await cp("public", outdir, { recursive: true });
await build({
  entryPoints: { app: "src/main.tsx" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox132", "safari17.5"],
  lineLimit: 500,
  banner: { js: "// Built by `make web`. It holds Preact (MIT) and Protobuf-ES (Apache-2.0 and BSD-3-Clause)." },
});
