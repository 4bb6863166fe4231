// Undoes Go's package packing, which describes the format, on a module as it arrives.

import { fromStreams, moreBytes } from "./streams";

const headerSize = 8;
const longestSectionStart = 6;
const codeSection = 10;
const packedSection = 0x7f;

/** Turns the core into a module that has the functions of the parts too. */
export function unpacker(parts: Promise<Uint8Array[]>): TransformStream<Uint8Array, Uint8Array> {
  const start: number[] = []; // the id and size of the next section, as far as they have come
  let missing = headerSize; // of the present section
  let packed: Uint8Array | undefined; // which is gathered here, unless it is passed on as it is
  return new TransformStream({
    async transform(chunk, out) {
      for (let at = 0; at < chunk.length; ) {
        if (missing > 0) {
          const piece = chunk.subarray(at, (at += Math.min(missing, chunk.length - at)));
          if (packed) packed.set(piece, packed.length - missing);
          else out.enqueue(piece);
          missing -= piece.length;
          if (packed && missing === 0) out.enqueue(joinCode([packed, ...(await parts)].map(fromStreams)));
          continue;
        }
        const byte = chunk[at++] as number;
        if (start.push(byte) > longestSectionStart) throw new Error("the module is damaged");
        if (start.length === 1 || byte >= moreBytes) continue;
        missing = new Reader(Uint8Array.from(start.slice(1))).number();
        packed = start[0] === packedSection ? new Uint8Array(missing) : undefined;
        if (!packed) out.enqueue(Uint8Array.from(start));
        start.length = 0;
      }
    },
  });
}

/** Makes one code section from several. Each function comes from the last of them in which it is not empty. */
function joinCode(sections: Uint8Array[]): Uint8Array {
  const readers = sections.map((section) => new Reader(section));
  const [count = 0] = readers.map((reader) => reader.number());
  const joined = new Uint8Array(sections.reduce((sum, { length }) => sum + length, longestSectionStart));
  joined.set(numberBytes(count), longestSectionStart);
  let end = longestSectionStart + numberBytes(count).length;
  for (let i = 0; i < count; i++) {
    const body = readers.map((reader) => reader.sized()).reduce((kept, later) => (later.length > 1 ? later : kept));
    joined.set(body, end);
    end += body.length;
  }
  const start = [codeSection, ...numberBytes(end - longestSectionStart)];
  joined.set(start, longestSectionStart - start.length);
  return joined.subarray(longestSectionStart - start.length, end);
}

function numberBytes(number: number): number[] {
  return number < moreBytes ? [number] : [moreBytes + (number % moreBytes), ...numberBytes(Math.floor(number / moreBytes))];
}

class Reader {
  readonly #bytes: Uint8Array;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  number(): number {
    const byte = this.#bytes[this.#at++] ?? 0;
    return byte < moreBytes ? byte : byte - moreBytes + moreBytes * this.number();
  }

  /** Reads a size and that many bytes, and gives both. */
  sized(): Uint8Array {
    const start = this.#at;
    const size = this.number();
    return this.#bytes.subarray(start, (this.#at += size));
  }
}
