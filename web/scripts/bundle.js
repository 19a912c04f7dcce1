// Bundles the page: node scripts/bundle.js OUT [--core FOLDER] [--release [--quick]]
//
// FOLDER holds wasm-bindgen's output, and the targets' tables.
// Without it the server's own pages work, but not the explorer.

import { copyFile, readFile, readdir, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { parseArgs, promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";
import { build } from "esbuild";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { core: { type: "string" }, release: { type: "boolean" }, quick: { type: "boolean" } },
});
const outdir = resolve(positionals[0] ?? "dist");

const common = {
  outdir,
  bundle: true,
  minify: values.release,
  target: "es2022",
  entryNames: "[name]",
  loader: { ".svg": "dataurl" },
  logLevel: "warning",
};

await build({
  ...common,
  entryPoints: ["src/explorer.ts", "src/styles/explorer.css", "src/site/site.*"],
  format: "esm",
  splitting: true,
});
await build({ ...common, entryPoints: ["src/theme.ts", "src/standalone.ts"] });
// Apart from the explorer, so that its first bundle is not cut into more pieces.
await build({ ...common, entryPoints: ["src/compare/compare.*", "src/compare/reviewer.*"] });
await copyFile("src/favicon.svg", join(outdir, "favicon.svg"));

for (const name of values.core ? ["core", "viewer", "runner"] : []) {
  await build({
    ...common,
    entryPoints: { [`${name}-worker`]: "src/worker.ts" },
    alias: {
      "passlens-module": resolve(values.core, `${name}.js`),
      "passlens-demangler": resolve(values.core, "demangler.js"),
    },
  });
}

for (const name of values.core ? await readdir(values.core) : []) {
  if (/\.(tables|wasm)$/.test(name))
    await copyFile(join(values.core, name), join(outdir, name.replace("_bg.", ".")));
}

async function compress(name) {
  const file = join(outdir, name);
  const bytes = await readFile(file);
  // The best compression of these takes 15 s, and a served test's first diff needs none of them.
  const hurries = values.quick && /^(core|runner|standalone)\./.test(name);
  const params = { [constants.BROTLI_PARAM_QUALITY]: hurries ? 5 : 11 };
  await writeFile(`${file}.gz`, await promisify(gzip)(bytes, { level: hurries ? 6 : 9 }));
  await writeFile(`${file}.br`, await promisify(brotliCompress)(bytes, { params }));
}

if (values.release) await Promise.all((await readdir(outdir)).map(compress));
