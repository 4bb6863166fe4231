// Decodes the schedule engine's chart data. analyses/internal/engines/schedule/gantt.go describes it.

export interface GanttData {
  total: number;
  axisEnd: number;
  stagesPerDevice: number;
  rows: { device: number; stages: number[]; slots: number }[];
  steps: number[][];
  sequence: number[];
  memoryTop?: number;
}

export const kinds = [
  { name: "Forward", slot: 1, held: 1 },
  { name: "Backward", slot: 2, held: -1 },
  { name: "Input gradient", slot: 3, held: 0 },
  { name: "Weight gradient", slot: 6, held: -1 },
] as const;

/** What many slots have in common. It has one op, or two that overlap. */
export interface Step {
  wait: number;
  duration: number;
  critical: boolean;
  ops: { kind: number; chunk: number; advance: number }[];
}

/** The slots of one device, in order. */
export class Row {
  private readonly starts: Float64Array;
  private readonly microbatches: Int32Array;

  constructor(
    readonly device: number,
    readonly stages: readonly number[],
    readonly steps: readonly Step[],
  ) {
    this.starts = new Float64Array(steps.length);
    this.microbatches = new Int32Array(2 * steps.length);
    const latest = new Int32Array(kinds.length * stages.length);
    let free = 0;
    steps.forEach(({ wait, duration, ops }, slot) => {
      this.starts[slot] = free + wait;
      free += wait + duration;
      ops.forEach(({ kind, chunk, advance }, half) => {
        const counter = chunk * kinds.length + kind;
        this.microbatches[2 * slot + half] = latest[counter] = (latest[counter] ?? 0) + advance;
      });
    });
  }

  start(slot: number): number {
    return this.starts[slot] ?? Infinity;
  }

  end(slot: number): number {
    return this.start(slot) + (this.steps[slot]?.duration ?? 0);
  }

  ops(slot: number): Step["ops"] {
    return this.steps[slot]?.ops ?? [];
  }

  microbatch(slot: number, half: number): number {
    return this.microbatches[2 * slot + half] ?? 0;
  }

  /** The first slot that ends after `time`, or the number of slots. */
  slotAt(time: number): number {
    let [low, high] = [0, this.steps.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.end(middle) > time) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** The slots that lie at least partly between two times, from `first` up to but not including `last`. */
  between(from: number, to: number): [first: number, last: number] {
    const last = this.slotAt(to);
    return [this.slotAt(from), this.start(last) < to ? last + 1 : last];
  }
}

/** A stretch of the critical path on one row. */
export interface Leg {
  row: number;
  from: number;
  to: number;
}

export interface Timeline {
  rows: Row[];
  /** The kinds that occur, as indexes into `kinds`. */
  kindsUsed: number[];
  hasPairs: boolean;
  /** The most stages on one device. */
  chunks: number;
  meanDuration: number;
  criticalPath: Leg[];
}

const decoded = new WeakMap<GanttData, Timeline>();

export function timelineOf(data: GanttData): Timeline {
  const timeline = decoded.get(data) ?? decode(data);
  decoded.set(data, timeline);
  return timeline;
}

function decode(data: GanttData): Timeline {
  const steps = data.steps.map(readStep);
  const sequence = unfold(data.sequence, steps);
  let taken = 0;
  const rows = data.rows.map(({ device, stages, slots }) => new Row(device, stages, sequence.slice(taken, (taken += slots))));
  return {
    rows,
    kindsUsed: [...kinds.keys()].filter((kind) => steps.some(({ ops }) => ops.some((op) => op.kind === kind))),
    hasPairs: steps.some(({ ops }) => ops.length > 1),
    chunks: Math.max(...rows.map(({ stages }) => stages.length)),
    meanDuration: sequence.reduce((sum, { duration }) => sum + duration, 0) / sequence.length,
    criticalPath: rows.flatMap(criticalLegs).toSorted((a, b) => a.from - b.from),
  };
}

function readStep([wait = 0, duration = 0, critical, ...numbers]: number[]): Step {
  const ops = Array.from({ length: numbers.length / 3 }, (_, half) => {
    const [kind = 0, chunk = 0, advance = 0] = numbers.slice(3 * half);
    return { kind, chunk, advance };
  });
  return { wait, duration, critical: critical === 1, ops };
}

function unfold(folded: readonly number[], steps: readonly Step[]): Step[] {
  const sequence: Step[] = [];
  for (let i = 0; i < folded.length; i++) {
    const item = folded[i] as number;
    if (item >= 0) {
      sequence.push(steps[item] as Step);
      continue;
    }
    const distance = folded[++i] as number;
    for (let left = -item; left > 0; left--) sequence.push(sequence[sequence.length - distance] as Step);
  }
  return sequence;
}

function criticalLegs(row: Row, index: number): Leg[] {
  const legs: Leg[] = [];
  row.steps.forEach(({ critical, wait }, slot) => {
    if (!critical) return;
    const leg = legs.at(-1);
    if (leg && wait === 0 && row.steps[slot - 1]?.critical) leg.to = row.end(slot);
    else legs.push({ row: index, from: row.start(slot), to: row.end(slot) });
  });
  return legs;
}
