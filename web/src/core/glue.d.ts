// What wasm-bindgen makes of each module. The bundler resolves the name.
declare module "passlens-module" {
  export default function start(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;

  export class Facade {
    call(method: string, params: string): string;
    /** Only the core has these two. */
    feed_log(chunk: Uint8Array): void;
    finish_log(trace: number): string;
  }
}

declare module "passlens-demangler" {
  export function initSync(options: { module: BufferSource }): unknown;
  export function demangle(symbol: string): string | undefined;
}
