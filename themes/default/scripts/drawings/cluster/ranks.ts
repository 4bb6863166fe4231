// The topology engine's chart data, and the arithmetic that gives each rank its groups.

export interface Axis {
  name: string;
  size: number;
  stride: number;
}

export interface ClusterData {
  nodes: number;
  gpusPerNode: number;
  /** The nodes that share a fast link, where that is more than one. */
  domainNodes?: number;
  /** Ranks from here on are idle. */
  working: number;
  /** 0 leaves it to the drawing. */
  perRow: number;
  colorBy: string;
  axes: Axis[];
  hosts?: string[];
}

export function axisNamed(data: ClusterData, name: string): Axis {
  return data.axes.find((axis) => axis.name === name) ?? { name, size: 1, stride: 1 };
}

/** The axes whose groups have several members, leaving out etp where it only repeats tp. */
export function sharedAxes(data: ClusterData): Axis[] {
  const tp = axisNamed(data, "tp");
  return data.axes.filter(({ name, size, stride }) => size > 1 && (name !== "etp" || stride !== tp.stride || size !== tp.size));
}

export function coordinate({ size, stride }: Axis, rank: number): number {
  return Math.floor(rank / stride) % size;
}

/** The rank at a place in the same group as `rank`. */
export function member(axis: Axis, rank: number, place: number): number {
  return rank + (place - coordinate(axis, rank)) * axis.stride;
}

export function inGroup(axis: Axis, rank: number, other: number): boolean {
  return member(axis, rank, 0) === member(axis, other, 0);
}

export function nodeOf(data: ClusterData, rank: number): number {
  return Math.floor(rank / data.gpusPerNode);
}

export function nodeName(data: ClusterData, node: number): string {
  return data.hosts?.[node] ?? `node ${node}`;
}
