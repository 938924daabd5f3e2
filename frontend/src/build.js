import { rmSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../static/app";
rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: { app: "src/main.tsx", styles: "src/styles/index.css" },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  minify: true,
  loader: { ".woff2": "file", ".svg": "dataurl" },
  alias: { leaflet: "./src/map/leaflet.cjs" },
});
