// Gets the engine's script, which holds the worker's source and the gzipped core of the module in base64.
// From a server it is read as a stream, so that the worker unpacks it while the rest arrives.
// A page opened from disk cannot do that, and runs it as a script.

import { assetAddress, engineParts, loadAsset } from "../shared/load";

declare global {
  interface Window {
    shardbookEngine?: { worker: string; module: string };
    shardbookEngineParts?: string[];
  }
}

export interface Download {
  worker: string;
  /** The module, in pieces that can each be decoded alone. */
  pieces: Iterable<string> | AsyncIterable<string>;
}

/** What comes before the module, as Go's theme.withModule writes it. */
const opening = /^self\.shardbookEngine=\{worker:(".*?"),size:(\d+),module:"/s;
const longestOpening = 100_000;
const lettersPerGroup = 4;

/** `tell` is called with the share of the module that has arrived, if that is known. */
export async function downloadEngine(tell: (share: number) => void): Promise<Download> {
  if (!window.shardbookEngine) {
    // A Content Security Policy may forbid fetch, and a host may have rewritten the script.
    const streamed = await stream(assetAddress("engine"), tell).catch(() => undefined);
    if (streamed) return streamed;
    await loadAsset("engine");
  }
  const { worker = "", module = "" } = window.shardbookEngine ?? {};
  return { worker, pieces: [module] };
}

/** Gives the code of the page's own engines, gzipped and in base64. */
export async function downloadParts(): Promise<string[]> {
  await Promise.all(engineParts().map(loadAsset));
  return window.shardbookEngineParts ?? [];
}

async function stream(address: string | undefined, tell: (share: number) => void): Promise<Download | undefined> {
  if (!address?.startsWith("http")) return undefined;
  const reader = (await fetch(address)).body?.pipeThrough(new TextDecoderStream()).getReader();
  const more = async () => {
    const piece = await reader?.read().catch(() => undefined);
    if (!piece || piece.done) throw new Error(`could not load ${address}`);
    return piece.value;
  };
  let text = "";
  let found: RegExpExecArray | null = null;
  while (!found && text.length < longestOpening) found = opening.exec((text += await more()));
  if (!found) return void reader?.cancel();
  const [head, source = "", size] = found;
  const worker = JSON.parse(source) as string;

  async function* pieces(): AsyncGenerator<string> {
    let module = "";
    for (let waiting = text.slice(head.length); ; waiting += await more()) {
      const length = Math.min(waiting.length - (waiting.length % lettersPerGroup), Number(size) - module.length);
      const piece = waiting.slice(0, length);
      waiting = waiting.slice(length);
      module += piece;
      tell(module.length / Number(size));
      yield piece;
      if (module.length === Number(size)) break;
    }
    window.shardbookEngine = { worker, module }; // a worker that replaces this one needs no network
    void reader?.read().catch(() => undefined); // the browser caches only what is read to its end
  }
  return { worker, pieces: pieces() };
}
