// Holds one copy of the simulator, and serves one request at a time.
import load, { type Engine } from "built:engine";
import type { Files, FromWorker, ToWorker } from "./messages.ts";

const send = (message: FromWorker): void => postMessage(message);
let started: Promise<(request: object, files: Files) => string>;

function server(engine: Engine): Awaited<typeof started> {
  let lastTold = 0;
  const progress = engine.addFunction((share) => {
    if (performance.now() - lastTold < 100) return;
    lastTold = performance.now();
    send({ share });
  }, "vd");
  engine.FS.mkdir("/files");
  engine.FS.chdir("/files");
  return (request, files) => {
    for (const [name, content] of Object.entries(files)) engine.FS.writeFile(name, content);
    const reply = engine.ccall("squall_serve", "string", ["string", "number"], [JSON.stringify(request), progress]);
    for (const name of Object.keys(files)) engine.FS.unlink(name);
    return reply;
  };
}

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  try {
    if ("module" in data) {
      started = load({
        instantiateWasm: (imports, done) => WebAssembly.instantiate(data.module, imports).then(done),
      }).then(server);
    } else {
      send({ reply: (await started)(data.request, data.files) });
    }
  } catch (error) {
    send({ crash: String(error) });
  }
});
