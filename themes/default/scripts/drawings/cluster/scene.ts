// Draws the nodes in view, in as much detail as their size allows.

import { inkOn, mix, type Palette } from "../../figure/palette";
import { shorten, textWidth } from "../../figure/text";
import { type Box, px, type Sketch } from "../sketch/sketch";
import { type Camera, detailedCell } from "./camera";
import { type Coloring, groupColor } from "./colors";
import { heading } from "./floor";
import { type Axis, inGroup, member, nodeName, nodeOf, sharedAxes } from "./ranks";

/** Sides of a cell in pixels from which GPUs are drawn apart, nodes get boxes, and both get text. */
export const separateCell = 4;
const boxedCell = 9;
export const labelledCell = 17;
/** With more nodes than this in view, only some are drawn, each in place of its neighbours. */
const mostNodes = 20_000;

export function drawNodes(sketch: Sketch, camera: Camera, coloring: Coloring, palette: Palette): void {
  const { floor, cell } = camera;
  const { gpusPerNode } = floor.data;
  const rows = floor.within(camera.view);
  if (cell < separateCell) {
    drawOverview(sketch, camera, coloring, rows);
    return;
  }
  const nodes = rows.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, i) => first + i));
  if (cell >= boxedCell) drawBoxes(sketch, camera, nodes, palette);
  for (const node of nodes) {
    for (let rank = node * gpusPerNode; rank < (node + 1) * gpusPerNode; rank++) {
      const [box, fill] = [gpuBox(camera, rank), coloring.fill(rank)];
      sketch.box(fill, box, cornerRadius(cell));
      labelGPU(sketch, box, cell, inkOn(fill), coloring.label(rank), rank);
    }
  }
}

/** Outlines the link domains in view. */
export function drawDomains(sketch: Sketch, { floor, view, cell, screen }: Camera, palette: Palette): void {
  const { domainNodes, nodes } = floor.data;
  const rows = floor.within(view);
  if (!domainNodes || cell < separateCell) return;
  const [first, last] = [rows[0]?.[0] ?? 0, rows.at(-1)?.[1] ?? 0];
  // A line along the cluster's own edge moves inwards, so that it is not cut off.
  const place = (at: number, side: number) => px(at < -cell || at > side + cell ? at : Math.min(Math.max(at, 1), side - 1));
  let path = "";
  for (let start = first - (first % domainNodes); start <= last; start += domainNodes) {
    for (const outline of floor.around(start, Math.min(start + domainNodes, nodes) - 1)) {
      path += `M${outline.map(({ x, y }) => `${place((x - view.x) * cell, screen.width)} ${place((y - view.y) * cell, screen.height)}`).join("L")}Z`;
    }
  }
  sketch.path(path, { stroke: palette.text, lineWidth: 1.25 });
}

function drawBoxes(sketch: Sketch, camera: Camera, nodes: number[], palette: Palette): void {
  const fill = mix(palette.background, palette.muted, 0.11);
  for (const node of nodes) sketch.box(fill, camera.toScreen(camera.floor.node(node)), 2 * cornerRadius(camera.cell));
  sketch.flush();
  nameNodes(sketch, camera, nodes, palette.muted);
}

function nameNodes(sketch: Sketch, camera: Camera, nodes: Iterable<number>, ink: string): void {
  const { floor, cell } = camera;
  if (cell < labelledCell) return;
  const size = Math.min(12, Math.floor(cell * heading) - 1);
  const inset = cell * 0.2;
  const room = cell * floor.nodeWidth - 1.5 * inset;
  const spelledOut = room >= textWidth(`node ${floor.data.nodes - 1}`, size, 500);
  for (const node of nodes) {
    const { x, y } = camera.toScreen(floor.node(node));
    const name = floor.data.hosts?.[node] || spelledOut ? shorten(nodeName(floor.data, node), room, size) : String(node);
    sketch.text(name, x + inset, y + cell * heading * 0.56, ink, { size, align: "left" });
  }
}

/** Gives each node the colour of one of its GPUs: an idle one if it has any, and otherwise each in turn. */
function drawOverview(sketch: Sketch, camera: Camera, coloring: Coloring, rows: [number, number][]): void {
  const { floor } = camera;
  const { gpusPerNode, working } = floor.data;
  const step = Math.ceil(rows.reduce((sum, [first, last]) => sum + last - first + 1, 0) / mostNodes);
  for (const [first, last] of rows) {
    for (let node = first; node <= last; node += step) {
      const end = Math.min(node + step - 1, last);
      const lastRank = (end + 1) * gpusPerNode - 1;
      const [box, far] = [camera.toScreen(floor.node(node)), camera.toScreen(floor.node(end))];
      box.width += far.x - box.x;
      const sample = node * gpusPerNode + (Math.floor(node / step) % gpusPerNode);
      sketch.box(coloring.fill(lastRank >= working ? lastRank : sample), box);
    }
  }
}

/** Fades the cluster, and lights each group of a rank in the colour of its axis. */
export function drawGroups(sketch: Sketch, camera: Camera, rank: number, palette: Palette): void {
  const { floor, cell, screen } = camera;
  const axes = rank < floor.data.working ? sharedAxes(floor.data) : [];
  const inView = (box: Box) => box.x + box.width > 0 && box.y + box.height > 0 && box.x < screen.width && box.y < screen.height;
  const litNodes = new Set([nodeOf(floor.data, rank)]);
  sketch.veil(screen);
  // The largest groups go first, so that where marks overlap the small ones stay visible.
  for (const axis of axes.toSorted((a, b) => b.size - a.size)) {
    let lastNode = -1;
    for (let place = 0; place < axis.size; place++) {
      const other = member(axis, rank, place);
      const node = nodeOf(floor.data, other);
      if (cell < separateCell && node === lastNode) continue;
      lastNode = node;
      const box = cell < separateCell ? camera.toScreen(floor.node(node)) : gpuBox(camera, other);
      if (other === rank || !inView(box)) continue;
      const shared = cell < separateCell ? [axis] : axes.filter((each) => inGroup(each, rank, other));
      drawMember(sketch, box, cell, other, axis, shared, palette);
      litNodes.add(node);
    }
    sketch.flush();
  }
  nameNodes(sketch, camera, litNodes, palette.text);

  const box = gpuBox(camera, rank);
  sketch.box(palette.text, box, cornerRadius(cell));
  if (!labelGPU(sketch, box, cell, palette.background, String(rank))) {
    const radius = px(6 + 0.7 * cell);
    const halfTurn = (across: number) => `a${radius} ${radius} 0 0 0 ${across} 0`;
    const ring = `M${px(box.x + box.width / 2 - radius)} ${px(box.y + box.height / 2)}${halfTurn(2 * radius)}${halfTurn(-2 * radius)}`;
    sketch.path(ring, { stroke: palette.text, lineWidth: 1.5 });
  }
}

/** A GPU that shares several groups with the chosen one gets a stripe for each. */
function drawMember(sketch: Sketch, box: Box, cell: number, rank: number, axis: Axis, shared: Axis[], palette: Palette): void {
  const height = box.height / shared.length;
  const stripe = { ...box, y: box.y + shared.indexOf(axis) * height, height };
  const fill = groupColor(axis, palette);
  sketch.box(fill, stripe, shared.length > 1 ? 0 : cornerRadius(cell));
  labelGPU(sketch, stripe, cell, inkOn(fill), axis.name, shared.length > 1 ? undefined : rank);
}

function gpuBox(camera: Camera, rank: number): Box {
  const { x, y } = camera.toScreen(camera.floor.gpu(rank));
  const gap = Math.min(Math.max(Math.round(camera.cell / 14), 1), 3);
  const edge = (at: number) => Math.round(at + gap / 2);
  const side = (at: number) => Math.max(edge(at + camera.cell) - edge(at) - gap, 2);
  return { x: edge(x), y: edge(y), width: side(x), height: side(y) };
}

function cornerRadius(cell: number): number {
  return cell < labelledCell ? 0 : cell / 11;
}

/** Writes a label in the middle and, if there is room, the rank in small text above it. Returns whether the label fitted. */
function labelGPU(sketch: Sketch, box: Box, cell: number, ink: string, label: string, rank?: number): boolean {
  if (cell < labelledCell) return false;
  const letterWidth = 0.62;
  const fit = (text: string, largest: number) => Math.floor(Math.min(largest, box.height - 1, (box.width - 2) / (letterWidth * text.length)));
  const size = fit(label, Math.min(15, cell * 0.36 + 3));
  if (size < 8) return false;
  const ranked = rank !== undefined && cell >= detailedCell && fit(String(rank), 9) >= 8;
  sketch.text(label, box.x + box.width / 2, box.y + box.height / 2 + (ranked ? 4 : 0.5), ink, { size, weight: 600 });
  if (ranked) sketch.text(String(rank), box.x + 3, box.y + 7.5, ink, { size: fit(String(rank), 9), weight: 400, align: "left" });
  return true;
}
