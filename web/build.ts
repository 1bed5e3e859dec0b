// Puts the workbench into one file: node build.ts ENGINE_FOLDER EMSCRIPTEN_FOLDER OUTPUT
import { createHash } from "node:crypto";
import { globSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { type BuildOptions, build, type Plugin } from "esbuild";

const [engine = "", emscripten = "", output = ""] = process.argv.slice(2).map((path) => resolve(path));
const root = resolve(import.meta.dirname, "..");
const read = (path: string): string => readFileSync(resolve(root, path), "utf8");
const find = (pattern: string): string[] => globSync(pattern, { cwd: root }).sort();
const libraries = new Set<string>();

/** Modules that are made here, and declared in src/built.d.ts. */
function made(modules: Record<string, string>): Plugin {
  return {
    name: "made",
    setup(builder) {
      builder.onResolve({ filter: /^built:/ }, ({ path }) => ({ path: path.slice(6), namespace: "built" }));
      builder.onLoad({ filter: /./, namespace: "built" }, ({ path }) => ({ contents: modules[path] }));
    },
  };
}

async function bundle(entry: string, modules: Record<string, string>): Promise<string> {
  const options = { bundle: true, minify: true, write: false, metafile: true, legalComments: "none" } as const;
  const place: BuildOptions = {
    absWorkingDir: join(root, "web"),
    entryPoints: [entry],
    mainFields: ["module", "main"],
  };
  const { outputFiles, metafile } = await build({ ...place, ...options, plugins: [made(modules)] });
  for (const input of Object.keys(metafile.inputs)) {
    const library = /^node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input);
    if (library) libraries.add(library[0]);
  }
  return outputFiles[0]?.text ?? "";
}

const exported = (value: unknown): string => `export default ${JSON.stringify(value)}`;
const byName = (paths: string[], name: (path: string) => string): Record<string, string> =>
  Object.fromEntries(paths.map((path) => [name(path), read(path)]));
const scenarios = find("scenarios/**/*.json").filter((path) => !path.endsWith(".schema.json"));
const drawing = ["charts", "figures", "rollbacks", "plots", "tables"].map((name) =>
  read(`reports/render/page/${name}.js`),
);

const script = await bundle("src/main.ts", {
  worker: exported(await bundle("src/worker.ts", { engine: read(join(engine, "squall.js")) })),
  schema: exported(JSON.parse(read("scenarios/scenario.schema.json"))),
  scenarios: exported(byName(scenarios, (path) => path.slice("scenarios/".length, -".json".length))),
  traces: exported(byName(find("scenarios/**/*.trace"), (path) => basename(path))),
  drawing: `export default function (report) {${drawing.join("\n")}
    return { drawSweep, drawPoint, drawRollbacks, drawPlots, prepareTables }; }`,
});

const notices = [
  ...find("notices/*").filter((path) => !path.includes("cli11")),
  ...[...libraries].flatMap((library) => find(`web/${library}/LICENSE*`)),
  ...["LICENSE", "system/lib/libc/musl/COPYRIGHT", "system/lib/libcxx/LICENSE.TXT"].map((path) =>
    join(emscripten, path),
  ),
].map(
  (path) => `${path.replace(emscripten, "emscripten").replace(/^(web\/node_modules|notices)\//, "")}\n\n${read(path)}`,
);

const chartLibrary = read("/usr/share/javascript/chart.js/chart.min.js");
const hash = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
const parts: Record<string, string> = {
  hashes: `${hash(chartLibrary)} ${hash(script)}`,
  style: read("reports/render/page/page.css") + read("web/src/workbench.css"),
  licences: notices.join("\n\n").replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
  engine: gzipSync(readFileSync(join(engine, "squall.wasm")), { level: 9 }).toString("base64"),
  chartLibrary,
  script,
};
const page = read("web/src/workbench.html").replace(/\{\{(\w+)\}\}/g, (_, name: string) => parts[name] ?? "");
writeFileSync(`${output}.part`, page);
renameSync(`${output}.part`, output);
