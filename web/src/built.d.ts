// What build.ts provides.
declare module "built:worker" {
  const source: string;
  export default source;
}

declare module "built:schema" {
  const schema: import("vscode-json-languageservice").JSONSchema;
  export default schema;
}

declare module "built:scenarios" {
  const textsByName: Record<string, string>;
  export default textsByName;
}

declare module "built:traces" {
  const textsByName: Record<string, string>;
  export default textsByName;
}

/** The scripts of the report page. */
declare module "built:drawing" {
  export default function drawing(report: object): {
    drawSweep(): void;
    drawPoint(point: string): void;
    drawRollbacks(): void;
    drawPlots(): void;
    prepareTables(root: Element): void;
  };
}

/** Emscripten's loader. */
declare module "built:engine" {
  export interface Engine {
    FS: {
      writeFile(name: string, content: string | Uint8Array): void;
      unlink(name: string): void;
      mkdir(name: string): void;
      chdir(name: string): void;
    };
    ccall(name: string, gives: "string", takes: string[], values: unknown[]): string;
    addFunction(callback: (share: number) => void, signature: string): number;
  }
  export default function load(options: {
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): void;
  }): Promise<Engine>;
}

declare const Chart: {
  defaults: { color: string; borderColor: string };
  instances: Record<string, { canvas: HTMLCanvasElement; destroy(): void }>;
};
