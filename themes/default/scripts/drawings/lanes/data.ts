// Decodes the profile engine's timeline. analyses/internal/engines/profile/timeline.go describes it.

export interface LanesData {
  end: number;
  kinds: { name: string; slot: number; used?: boolean }[];
  names: { name?: string; kind: number }[];
  lanes: { rank: string; late?: boolean; comm?: boolean; bars: number[] }[];
  gaps: { lane: number; from: number; to: number; op?: string }[];
  steps: [number: number, start: number][];
  merged: boolean;
}

export const ms = (nanoseconds: number): number => nanoseconds / 1e6;

/** A kernel or, with no name, several. `busy` is the share of its time in which they ran. */
export interface Bar {
  from: number;
  to: number;
  name: string | undefined;
  kind: number;
  busy: number;
}

/** Bars in the order of their starts. Those of different streams can overlap. */
export class Lane {
  private readonly starts: Float64Array;
  /** The latest end so far, which rises even where bars overlap. */
  private readonly reach: Float64Array;

  constructor(
    private readonly numbers: readonly number[],
    private readonly names: LanesData["names"],
  ) {
    this.starts = new Float64Array(numbers.length / 4);
    this.reach = new Float64Array(this.starts.length);
    let [start, reach] = [0, 0];
    for (let i = 0; i < this.starts.length; i++) {
      this.starts[i] = start += numbers[4 * i] ?? 0;
      this.reach[i] = reach = Math.max(reach, start + (numbers[4 * i + 1] ?? 0));
    }
  }

  /** Visits the bars that lie at least partly between two times. */
  each(from: number, to: number, visit: (bar: Bar) => void): void {
    let first = 0;
    for (let step = 2 ** Math.ceil(Math.log2(this.reach.length + 1)); step >= 1; step /= 2) {
      if (ms(this.reach[first + step - 1] ?? Infinity) < from) first += step;
    }
    for (let i = first; ms(this.starts[i] ?? Infinity) <= to; i++) {
      const start = this.starts[i] ?? 0;
      const [end, entry] = [ms(start + (this.numbers[4 * i + 1] ?? 0)), this.names[this.numbers[4 * i + 2] ?? 0]];
      if (end >= from) visit({ from: ms(start), to: end, name: entry?.name, kind: entry?.kind ?? 0, busy: 1 - (this.numbers[4 * i + 3] ?? 0) / 100 });
    }
  }

  /** The bar on top at a time, or else the longest within `slack` of it. */
  nearest(time: number, slack: number): Bar | undefined {
    let onTop: Bar | undefined;
    let longest: Bar | undefined;
    this.each(time - slack, time + slack, (bar) => {
      if (bar.from <= time && time <= bar.to) onTop = bar;
      if (!longest || bar.to - bar.from > longest.to - longest.from) longest = bar;
    });
    return onTop ?? longest;
  }
}

export interface Rank {
  title: string;
  late: boolean;
  /** Computation and copies, then communication if the profile has any. */
  lanes: Lane[];
  gaps: { from: number; to: number; op: string | undefined }[];
}

export interface Profile {
  data: LanesData;
  ranks: Rank[];
}

const unfolded = new WeakMap<LanesData, Profile>();

export function profileOf(data: LanesData): Profile {
  const profile = unfolded.get(data) ?? { data, ranks: ranksOf(data) };
  unfolded.set(data, profile);
  return profile;
}

function ranksOf(data: LanesData): Rank[] {
  const ranks: Rank[] = [];
  data.lanes.forEach(({ rank, late = false, comm, bars }, index) => {
    const gaps = data.gaps.filter(({ lane }) => lane === index).map(({ from, to, op }) => ({ from: ms(from), to: ms(to), op }));
    if (!comm) ranks.push({ title: rank, late, lanes: [], gaps });
    ranks.at(-1)?.lanes.push(new Lane(bars, data.names));
  });
  return ranks;
}
