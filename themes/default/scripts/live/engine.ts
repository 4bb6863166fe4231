// The page's side of the worker. The engine keeps nothing that it cannot ask for again, so a worker
// that crashes, or whose work is no longer wanted, is simply replaced.

import { downloadEngine, downloadParts } from "./download";
import type { Answer, FromWorker, Progress, Request, ToWorker } from "./messages";

/** How long a request that has been superseded may still run. A new worker must load its data and warm up again. */
const graceMs = 2000;
const timeLimitMinutes = 2;
const loadingSteps = 20;

let running: Promise<Worker> | undefined;
let queue: Promise<unknown> = Promise.resolve();
let tell: (progress?: Progress) => void = () => undefined;

/** Calls `listener` with the engine's progress, and with no argument when the task ends. */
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
  const worker = await orForgetWorker((running ??= start()));
  superseded?.throwIfAborted(); // as when the reader typed on while the engine loaded
  const reply = await orForgetWorker(exchange(worker, message, superseded));
  if ("answer" in reply) return reply.answer;
  throw new Error("the engine gave no answer");
}

/** Waits for a step of the worker's. If that fails, the next request starts another worker. */
async function orForgetWorker<Result>(step: Promise<Result>): Promise<Result> {
  try {
    return await step;
  } catch (error) {
    running = undefined;
    throw error;
  } finally {
    tell();
  }
}

async function start(): Promise<Worker> {
  const task = "Loading the engine";
  tell({ task, done: 0, total: 0 });
  let told = 0;
  const core = downloadEngine((share) => {
    const done = Math.floor(share * loadingSteps);
    if (done > told) tell({ task, done: (told = done), total: loadingSteps, inPercent: true });
  });
  const [{ worker: source, pieces }, parts] = await Promise.all([core, downloadParts()]);
  const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(address);
  try {
    await exchange(worker, { parts });
    for await (const module of pieces) await exchange(worker, { module });
    await exchange(worker, { end: true });
    return worker;
  } catch (error) {
    worker.terminate();
    throw error;
  } finally {
    URL.revokeObjectURL(address);
  }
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
