// Undoes Go's package packing, which describes the format, on a module as it arrives.

const headerSize = 8;
const longestSectionStart = 6;
const packedSection = 0x7f;
const moreBytes = 0x80;
const tableSize = 256;
const returnWidth = 5;

// The streams that have rules of their own.
const opcodes = 0;
const leftover = 1;
const offsets = 2;
const constants = 3;
const returns = 4;
const returnSteps = 5;
const streamCount = 11;

export function unpacker(): TransformStream<Uint8Array, Uint8Array> {
  const start: number[] = []; // the id and size of the next section, as far as they have come
  let missing = headerSize; // of the present section
  let packed: Uint8Array | undefined; // which is gathered here, unless it is passed on as it is
  return new TransformStream({
    transform(chunk, out) {
      for (let at = 0; at < chunk.length; ) {
        if (missing > 0) {
          const part = chunk.subarray(at, (at += Math.min(missing, chunk.length - at)));
          if (packed) packed.set(part, packed.length - missing);
          else out.enqueue(part);
          missing -= part.length;
          if (packed && missing === 0) out.enqueue(unpackPiece(packed));
          continue;
        }
        const byte = chunk[at++] as number;
        if (start.push(byte) > longestSectionStart) throw new Error("the module is damaged");
        if (start.length === 1 || byte >= moreBytes) continue;
        missing = start.slice(1).reduceRight((size, digit) => size * moreBytes + (digit % moreBytes), 0);
        packed = start[0] === packedSection ? new Uint8Array(missing) : undefined;
        if (!packed) out.enqueue(Uint8Array.from(start));
        start.length = 0;
      }
    },
  });
}

function unpackPiece(packed: Uint8Array): Uint8Array {
  const sizes = new Uint32Array(packed.buffer, tableSize, 1 + streamCount);
  const out = new Uint8Array(sizes[0] as number);
  // The next position to read in each stream.
  const places = new Uint32Array(streamCount);
  places[opcodes] = tableSize + sizes.byteLength;
  for (let i = 1; i < streamCount; i++) places[i] = (places[i - 1] as number) + (sizes[i] as number);

  const end = places[leftover] as number;
  let written = 0;
  let lastReturn = 0;
  for (let next = places[opcodes]; next < end; ) {
    const opcode = packed[next++] as number;
    out[written++] = opcode;
    let stream = packed[opcode] as number;
    if (stream === opcodes) continue;
    if (stream === offsets) out[written++] = packed[next++] as number;
    else if (stream === constants) stream = packed[next++] as number;
    const operand = written;
    let from = places[stream] as number;
    if (stream === returnSteps) {
      out[written++] = (out[lastReturn] as number) + (packed[from++] as number);
      for (let i = 1; i < returnWidth; i++) out[written++] = out[lastReturn + i] as number;
    } else {
      while ((out[written++] = packed[from++] as number) >= moreBytes);
    }
    places[stream] = from;
    if (stream === returns || stream === returnSteps) lastReturn = operand;
  }
  out.set(packed.subarray(end, end + out.length - written), written);
  return out;
}
