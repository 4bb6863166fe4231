// The small part of WASI that Go's runtime needs. The engine has no files, arguments or environment.

const success = 0;
const badDescriptor = 8;
const notSupported = 52;

/** Gives the functions for a module to import. `print` receives what the module writes, and to which descriptor. */
export function wasi(memory: () => ArrayBuffer, print: (text: string, descriptor: number) => void): WebAssembly.ModuleImports {
  const view = () => new DataView(memory());
  const none = (count: number, size: number) => {
    view().setUint32(count, 0, true);
    view().setUint32(size, 0, true);
    return success;
  };
  const provided: WebAssembly.ModuleImports = {
    args_sizes_get: none,
    environ_sizes_get: none,
    fd_prestat_get: () => badDescriptor,
    sched_yield: () => success,
    clock_time_get(_clock: number, _precision: bigint, time: number) {
      view().setBigUint64(time, BigInt(Math.round((performance.timeOrigin + performance.now()) * 1e6)), true);
      return success;
    },
    random_get(start: number, length: number) {
      crypto.getRandomValues(new Uint8Array(memory(), start, length));
      return success;
    },
    poll_oneoff(_subscriptions: number, _events: number, _count: number, happened: number) {
      view().setUint32(happened, 0, true);
      return success;
    },
    fd_write(descriptor: number, vectors: number, count: number, written: number) {
      let total = 0;
      for (let at = vectors; at < vectors + 8 * count; at += 8) {
        const length = view().getUint32(at + 4, true);
        print(new TextDecoder().decode(new Uint8Array(memory(), view().getUint32(at, true), length)), descriptor);
        total += length;
      }
      view().setUint32(written, total, true);
      return success;
    },
    proc_exit(status: number) {
      throw new Error(`exit status ${status}`);
    },
  };
  return new Proxy(provided, { get: (functions, name: string) => functions[name] ?? (() => notSupported) });
}
