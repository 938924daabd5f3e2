import { rmSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../static/app";
rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: {
    app: "src/main.tsx",
    styles: "src/styles/index.css",
    "map-worker": "maplibre-gl/dist/maplibre-gl-worker.mjs",
  },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2025",
  minify: true,
  loader: { ".woff2": "file", ".svg": "dataurl" },
  alias: { leaflet: "./src/map/leaflet.cjs" },
});
