// Runs the simulator in workers.
import workerSource from "built:worker";
import { element } from "./dom.ts";
import type { Asks, Files, FromWorker, ToWorker } from "./messages.ts";

/** What a request ends with when a newer one has taken its place. */
export class Cancelled extends Error {}

async function compile(): Promise<WebAssembly.Module> {
  const packed = await fetch(`data:;base64,${element("engine").textContent}`);
  const bytes = packed.body?.pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(bytes).arrayBuffer());
}

const compiled = compile();
const workerAddress = URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));

/** Serves its requests in turn. */
export class Lane {
  #worker?: Worker;
  #queue: Promise<unknown> = Promise.resolve();
  #cancellations = 0;
  #abandon?: (error: Error) => void;

  ask<Ask extends keyof Asks>(
    ask: Ask,
    request: Asks[Ask][0],
    files: Files,
    onProgress?: (share: number) => void,
  ): Promise<Asks[Ask][1]> {
    const cancellations = this.#cancellations;
    const turn = this.#queue.then(async () => {
      const module = await compiled;
      if (cancellations !== this.#cancellations) throw new Cancelled();
      const reply = JSON.parse(await this.#exchange(module, { request: { ask, ...request }, files }, onProgress));
      if ("error" in reply) throw new Error(reply.error);
      return reply;
    });
    this.#queue = turn.catch(() => {});
    return turn;
  }

  cancel(): void {
    ++this.#cancellations;
    this.#abandon?.(new Cancelled());
  }

  #exchange(module: WebAssembly.Module, message: ToWorker, onProgress?: (share: number) => void): Promise<string> {
    if (!this.#worker) {
      this.#worker = new Worker(workerAddress);
      this.#worker.postMessage({ module } satisfies ToWorker);
    }
    const worker = this.#worker;
    return new Promise((resolve, reject) => {
      // A worker that computes hears nothing, so it can only be ended.
      this.#abandon = (error) => {
        worker.terminate();
        this.#worker = this.#abandon = undefined;
        reject(error);
      };
      worker.onerror = (event) => this.#abandon?.(new Error(`The simulator could not start: ${event.message}`));
      worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
        if (worker !== this.#worker) return;
        if ("share" in data) return onProgress?.(data.share);
        if ("crash" in data) return this.#abandon?.(new Error(`The simulator stopped: ${data.crash}`));
        this.#abandon = undefined;
        resolve(data.reply);
      };
      worker.postMessage(message);
    });
  }
}

/** For what is quick, and is never cancelled. */
export const desk = new Lane();
