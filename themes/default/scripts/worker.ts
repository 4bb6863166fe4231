// Runs the engine, away from the page. cmd/engine describes what the module exports.

import type { Answer, FromWorker, Request, Response as EngineResponse, ToWorker } from "./live/messages";
import { ArrivingModule } from "./worker/module";
import { wasi } from "./worker/wasi";

interface Engine {
  memory: WebAssembly.Memory;
  _initialize(): void;
  reserve(size: number): number;
  handle(): number;
  reply(): number;
}

const newline = 10;
const standardOutput = 1;
let arriving: ArrivingModule;
let engine: Engine;
let lastWords = "";

function passOnProgress(line: string): void {
  const [done, total, ...task] = line.trim().split(" ");
  postMessage({ progress: { task: task.join(" "), done: Number(done), total: Number(total) } } satisfies FromWorker);
}

async function start(module: WebAssembly.Module): Promise<void> {
  const system = wasi(
    () => engine.memory.buffer,
    (words, descriptor) => (descriptor === standardOutput ? passOnProgress(words) : (lastWords += words)),
  );
  const instance = await WebAssembly.instantiate(module, { wasi_snapshot_preview1: system });
  engine = instance.exports as unknown as Engine;
  engine._initialize();
}

/** Addresses and sizes come as signed numbers. */
function bytesAt(address: number, size: number): Uint8Array {
  return new Uint8Array(engine.memory.buffer, address >>> 0, size >>> 0);
}

async function ask(request: Request, attachment: Blob[]): Promise<Answer> {
  const line = new TextEncoder().encode(`${JSON.stringify(request)}\n`);
  const size = attachment.reduce((sum, blob) => sum + blob.size, line.length);
  const message = bytesAt(engine.reserve(size), size);
  message.set(line);
  let at = line.length;
  for (const blob of attachment) {
    message.set(new Uint8Array(await blob.arrayBuffer()), at);
    at += blob.size;
  }
  const replySize = engine.handle();
  const reply = bytesAt(engine.reply(), replySize);
  const end = reply.indexOf(newline);
  const decoder = new TextDecoder();
  const response = JSON.parse(decoder.decode(reply.subarray(0, end))) as EngineResponse;
  return { ...response, attachment: decoder.decode(reply.subarray(end + 1)) };
}

async function receive(message: ToWorker): Promise<FromWorker> {
  try {
    if ("request" in message) return { answer: await ask(message.request, message.attachment) };
    if ("parts" in message) arriving = new ArrivingModule(message.parts);
    else if ("module" in message) arriving.add(message.module);
    else await start(await arriving.finish());
    return { ready: true };
  } catch (error) {
    return { crash: lastWords.split("\n")[0] || (error instanceof Error ? error.message : String(error)) };
  }
}

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => void receive(data).then((reply) => postMessage(reply)));
