// Puts instructions and their operands back in order. Go's packing.toStreams describes the format.

/** Set in each byte of a number except its last. */
export const moreBytes = 0x80;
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

export function fromStreams(packed: Uint8Array): Uint8Array {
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
