// What wasm-bindgen makes of wasm/bindings and wasm/runner. The bundler resolves the names.
declare module "passlens-core" {
  export default function start(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;

  export class Core {
    call(method: string, params: string): string;
    feed_log(chunk: Uint8Array): void;
    finish_log(trace: number): string;
  }
}

declare module "passlens-runner" {
  export default function start(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;

  export class Runner {
    call(method: string, params: string): string;
  }
}
