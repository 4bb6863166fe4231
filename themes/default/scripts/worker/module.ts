// Decodes, unzips, unpacks and compiles the module piece by piece, so that little is left to do after the last.

import { unpacker } from "./unpack";

export class ArrivingModule {
  readonly #unzipper = new DecompressionStream("gzip");
  readonly #writer = this.#unzipper.writable.getWriter();
  readonly #compiled = WebAssembly.compileStreaming(
    new Response(this.#unzipper.readable.pipeThrough(unpacker()), { headers: { "Content-Type": "application/wasm" } }),
  );

  constructor() {
    this.#compiled.catch(reportedByFinish);
  }

  add(base64: string): void {
    const text = atob(base64);
    const zipped = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) zipped[i] = text.charCodeAt(i);
    if (zipped.length > 0) this.#writer.write(zipped).catch(reportedByFinish);
  }

  finish(): Promise<WebAssembly.Module> {
    this.#writer.close().catch(reportedByFinish);
    return this.#compiled;
  }
}

function reportedByFinish(): void {
  // Any fault in the stream also fails the compilation.
}
