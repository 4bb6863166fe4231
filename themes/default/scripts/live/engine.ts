// The page's side of the worker. The engine keeps nothing that it cannot ask for again, so a worker
// that crashes, or whose work is no longer wanted, is simply replaced.

import { loadAsset } from "../shared/load";
import type { Answer, FromWorker, Progress, Request, ToWorker } from "./messages";

declare global {
  interface Window {
    /** The worker's source, and the gzipped module in base64. */
    shardbookEngine?: { worker: string; module: string };
  }
}

/** How long a request that has been superseded may still run. Replacing the worker costs its data and its warmth. */
const graceMs = 2000;
const timeLimitMinutes = 2;

let running: Promise<Worker> | undefined;
let queue: Promise<unknown> = Promise.resolve();
let tell: (progress?: Progress) => void = () => undefined;

/** Has `listener` told what the engine is busy with, and nothing when that task ends. */
export function watchProgress(listener: typeof tell): void {
  tell = listener;
}

/**
 * Answers requests in the order asked. `data` is called if the engine lacks what the request runs
 * on. Once `superseded` is aborted the answer may still come, or else an error does.
 */
export function ask(request: Request, data: () => Promise<Blob[]>, superseded?: AbortSignal): Promise<Answer> {
  const answered = queue.then(async () => {
    const answer = await send({ request, attachment: [] }, superseded);
    // Whatever supersedes this request is likely to need the data too, so reading it is not cut short.
    return answer.needsData ? send({ request: { ...request, attached: true }, attachment: await data() }) : answer;
  });
  queue = answered.catch(() => undefined);
  return answered;
}

async function send(message: ToWorker, superseded?: AbortSignal): Promise<Answer> {
  try {
    const worker = await (running ??= start());
    tell();
    const reply = await exchange(worker, message, superseded);
    if ("answer" in reply) return reply.answer;
    throw new Error("the engine gave no answer");
  } catch (error) {
    running = undefined;
    throw error;
  } finally {
    tell();
  }
}

async function start(): Promise<Worker> {
  tell({ task: "Loading the engine", done: 0, total: 0 });
  await loadAsset("engine");
  const { worker: source = "", module = "" } = window.shardbookEngine ?? {};
  const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(address);
  await exchange(worker, { module }).finally(() => URL.revokeObjectURL(address));
  return worker;
}

/** Sends one message and waits for the reply. If that fails, the worker has been stopped. */
function exchange(worker: Worker, message: ToWorker, superseded?: AbortSignal): Promise<FromWorker> {
  const finished = new AbortController();
  const { signal } = finished;
  const after = (ms: number, act: () => void) => {
    const timer = setTimeout(act, ms);
    signal.addEventListener("abort", () => clearTimeout(timer));
  };
  return new Promise<FromWorker>((resolve, reject) => {
    const stop = (reason: string) => {
      worker.terminate();
      reject(new Error(reason));
    };
    const receive = ({ data }: MessageEvent<FromWorker>) => {
      if ("progress" in data) tell(data.progress);
      else if ("crash" in data) stop(`the engine stopped (${data.crash})`);
      else resolve(data);
    };
    const giveUp = () => stop("a later change took its place");
    worker.addEventListener("message", receive, { signal });
    worker.addEventListener("error", (event) => stop(`the engine stopped (${event.message || "its worker could not start"})`), { signal });
    after(timeLimitMinutes * 60_000, () => stop(`it took more than ${timeLimitMinutes} minutes, which is the limit in a browser`));
    after(graceMs, () => (superseded?.aborted ? giveUp() : superseded?.addEventListener("abort", giveUp, { signal })));
    worker.postMessage(message);
  }).finally(() => finished.abort());
}
