// Arranges nodes on the page. Lengths here are in cells, the side of one GPU, so zooming changes one number.

import type { Point } from "../sketch/pointer";
import type { Box } from "../sketch/sketch";
import type { ClusterData } from "./ranks";

const padding = 0.14;
export const heading = 0.62;
const gap = 0.26;

/** Sides of a cell in pixels: the largest drawn, and the smallest whose labels can be read. */
export const largestCell = 48;
const legibleCell = 20;
/** A drawing is this high at most, or up to `tallest` if that keeps it legible. */
const usualHeight = 640;
const tallest = 1100;

export class Floor {
  readonly nodeWidth: number;
  readonly nodeHeight: number;
  readonly rows: number;

  constructor(
    readonly data: ClusterData,
    readonly perRow: number,
    /** GPUs side by side in a node. */
    readonly across: number,
  ) {
    this.nodeWidth = across + 2 * padding;
    this.nodeHeight = Math.ceil(data.gpusPerNode / across) + heading + padding;
    this.rows = Math.ceil(data.nodes / perRow);
  }

  get width(): number {
    return this.perRow * (this.nodeWidth + gap) - gap;
  }

  get height(): number {
    return this.rows * (this.nodeHeight + gap) - gap;
  }

  /** The side of a cell, in pixels, at which the whole cluster is in view. */
  fit(width: number): number {
    const widest = Math.min(width / this.width, largestCell);
    const legible = legibleCell * this.height <= tallest && widest >= legibleCell;
    return Math.min(widest, Math.max(usualHeight / this.height, legible ? legibleCell : 0));
  }

  node(node: number): Box {
    const [column, row] = [node % this.perRow, Math.floor(node / this.perRow)];
    return { x: column * (this.nodeWidth + gap), y: row * (this.nodeHeight + gap), width: this.nodeWidth, height: this.nodeHeight };
  }

  /** The corners of the outlines around a run of nodes: one outline, or two where its two rows do not touch. */
  around(first: number, last: number): Point[][] {
    const [start, end, margin] = [this.node(first), this.node(last), gap / 4];
    const [left, right] = [start.x - margin, end.x + end.width + margin];
    const [top, bottom] = [start.y - margin, end.y + end.height + margin];
    const rowEnd = (Math.floor(first / this.perRow) + 1) * this.perRow;
    if (last < rowEnd) return [corners([left, top], [right, top], [right, bottom], [left, bottom])];
    if (last - first < this.perRow) return [...this.around(first, rowEnd - 1), ...this.around(rowEnd, last)];
    const [second, beforeLast] = [start.y + start.height + gap - margin, end.y - gap + margin];
    const [outerLeft, outerRight] = [-margin, this.width + margin];
    return [corners([left, top], [outerRight, top], [outerRight, beforeLast], [right, beforeLast], [right, bottom], [outerLeft, bottom], [outerLeft, second], [left, second])];
  }

  /** The part of a node that its GPUs fill. */
  private slots(node: number): Box {
    const { x, y } = this.node(node);
    return { x: x + padding, y: y + heading, width: this.across, height: this.nodeHeight - heading - padding };
  }

  gpu(rank: number): Box {
    const { x, y } = this.slots(Math.floor(rank / this.data.gpusPerNode));
    const local = rank % this.data.gpusPerNode;
    return { x: x + (local % this.across), y: y + Math.floor(local / this.across), width: 1, height: 1 };
  }

  /** The GPU nearest to a point within a node, or within the gap after it. */
  rankAt({ x, y }: Point): number | undefined {
    const node = this.rowAt(y) * this.perRow + this.columnAt(x);
    if (x < 0 || y < 0 || x > this.width || y > this.height || node >= this.data.nodes) return undefined;
    const slots = this.slots(node);
    const local = index(y - slots.y, Math.round(slots.height)) * this.across + index(x - slots.x, this.across);
    return node * this.data.gpusPerNode + Math.min(local, this.data.gpusPerNode - 1);
  }

  /** The nodes that touch a box, as the first and last of each row. */
  within({ x, y, width, height }: Box): [first: number, last: number][] {
    const [top, bottom] = [this.rowAt(y), this.rowAt(y + height)];
    return Array.from({ length: bottom - top + 1 }, (_, i) => {
      const start = (top + i) * this.perRow;
      return [start + this.columnAt(x), Math.min(start + this.columnAt(x + width), this.data.nodes - 1)];
    });
  }

  private columnAt(x: number): number {
    return index(x / (this.nodeWidth + gap), this.perRow);
  }

  private rowAt(y: number): number {
    return index(y / (this.nodeHeight + gap), this.rows);
  }
}

function corners(...pairs: [number, number][]): Point[] {
  return pairs.map(([x, y]) => ({ x, y }));
}

function index(place: number, count: number): number {
  return Math.min(Math.max(Math.floor(place), 0), count - 1);
}

/** Keeps the author's nodes per row where they fit, and otherwise reflows to make the GPUs as large as can be. */
export function planFloor(data: ClusterData, width: number): Floor {
  const shapes = nodeShapes(data.gpusPerNode);
  // Large GPUs matter most, then filling the width.
  const merit = (floor: Floor) => floor.fit(width) * (floor.fit(width) * floor.width) ** 0.75;
  const best = (counts: number[], weight: (perRow: number) => number) =>
    counts
      .flatMap((perRow) => shapes.map((across) => new Floor(data, perRow, across)))
      .reduce((a, b) => (merit(b) * weight(b.perRow) > merit(a) * weight(a.perRow) ? b : a));

  // Rows that line up with link domains, or else with the slowest axis, turn them into stripes.
  const period = data.domainNodes ?? Math.max(1, Math.max(...data.axes.map(({ size, stride }) => (size > 1 ? stride : 1))) / data.gpusPerNode);
  const neatness = (perRow: number) => (perRow % period === 0 || period % perRow === 0 ? 1 : 0.8) * (data.nodes % perRow === 0 ? 1 : 0.9);
  const most = Math.min(data.nodes, Math.max(Math.floor(width), 1));
  const free = best(Array.from({ length: most }, (_, i) => most - i), neatness);
  if (data.perRow === 0) return free;
  const asked = best([Math.min(data.perRow, data.nodes)], () => 1);
  return asked.fit(width) >= Math.min(legibleCell, 0.6 * free.fit(width)) ? asked : free;
}

/** How many GPUs may stand side by side in a node: the wide way, then the tall way. */
function nodeShapes(gpus: number): number[] {
  const side = Math.ceil(Math.sqrt(gpus));
  const wide = Array.from({ length: side + 1 }, (_, i) => side + i).find((across) => gpus % across === 0) ?? side;
  return [wide, Math.max(Math.ceil(gpus / wide), Math.min(gpus, 2))];
}
