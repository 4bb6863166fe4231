// Decodes, unzips, unpacks and compiles the module piece by piece, so that little is left to do after the last.

import { unpacker } from "./unpack";

export class ArrivingModule {
  readonly #unzipper = new DecompressionStream("gzip");
  readonly #writer = this.#unzipper.writable.getWriter();
  readonly #compiled: Promise<WebAssembly.Module>;

  /** The parts are whole, and the core follows through `add`. */
  constructor(parts: string[]) {
    const unzipped = Promise.all(parts.map(unzip));
    const module = this.#unzipper.readable.pipeThrough(unpacker(unzipped));
    this.#compiled = WebAssembly.compileStreaming(new Response(module, { headers: { "Content-Type": "application/wasm" } }));
    for (const step of [unzipped, this.#compiled]) step.catch(reportedByFinish);
  }

  add(base64: string): void {
    if (base64 !== "") this.#writer.write(decode(base64)).catch(reportedByFinish);
  }

  finish(): Promise<WebAssembly.Module> {
    this.#writer.close().catch(reportedByFinish);
    return this.#compiled;
  }
}

function decode(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

async function unzip(base64: string): Promise<Uint8Array> {
  const unzipped = new Response(decode(base64)).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(unzipped).arrayBuffer());
}

function reportedByFinish(): void {
  // Any fault in the stream also fails the compilation.
}
