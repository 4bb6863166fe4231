// The timeline of a GPU profile: a row for each rank, on the frame of the Gantt chart.

import { type Context, type Range, registerDrawing } from "../figure/drawing";
import type { LegendItem } from "../figure/legend";
import { tooltip } from "../figure/tooltip";
import { Frame, onlyZoom } from "./gantt/frame";
import { type LanesData, ms, profileOf } from "./lanes/data";
import { Painter } from "./lanes/painter";
import { followPointer, manualTooltip, type Point, showTip } from "./sketch/pointer";
import { Sketch } from "./sketch/sketch";

const roomForSteps = 20;

registerDrawing<LanesData>("lanes", (data, context) => {
  const axisEnd = Math.max(ms(data.end), 1e-6);
  const labels = profileOf(data).ranks.map(({ title, late }) => (context.width < 520 ? title.replace("Rank ", "R") : title + (late ? " (late)" : "")));
  const frame = new Frame(context, labels, [0, axisEnd], 14, data.steps.length > 0 ? roomForSteps : undefined);
  let painter = new Painter(profileOf(data), frame, context.palette);
  context.legend(legendOf(data, painter, context));
  if (context.sizing) return onlyZoom({ axisEnd }, context);

  const point = (at?: Point) => showTip(context, at, at && inspect(at, frame, painter));
  followPointer(context, point, point);
  context.zoom([0, axisEnd], (visible: Range) => {
    frame.visible = visible;
    const isZoomed = visible[1] - visible[0] < 0.99 * axisEnd;
    const finest = (data.merged && isZoomed && (context.detail() as LanesData | undefined)) || data;
    painter = new Painter(profileOf(finest), frame, context.palette);
    const sketch = new Sketch(context.palette);
    painter.draw(sketch);
    return { ...frame.timeAxis(), series: [sketch.series("lanes")] };
  });
  return { ...frame.rowAxis(), ...frame.timeAxis(), tooltip: manualTooltip };
});

function legendOf(data: LanesData, painter: Painter, { palette }: Context): LegendItem[] {
  const items: LegendItem[] = data.kinds.flatMap(({ name, used }, kind) => (used ? [{ label: name, color: painter.color(kind) }] : []));
  if (data.gaps.length > 0) items.push({ label: "Long idle gap", color: palette.background, outline: palette.text });
  if (data.lanes.some(({ late }) => late)) items.push({ label: "Late rank", color: palette.danger, line: { width: 3 } });
  return items;
}

/** Describes the kernel or the gap at a point. */
function inspect(at: Point, frame: Frame, painter: Painter): HTMLElement | undefined {
  const place = frame.locate(at);
  const rank = place && painter.profile.ranks[place.row];
  if (!place || !rank) return undefined;
  const when = (from: number, to: number) => [
    { label: "Start", value: frame.format(from) },
    { label: "Duration", value: frame.format(to - from) },
  ];
  const isBelow = rank.lanes.length > 1 && at.y >= painter.box(place.row, 1, 0, 0).y;
  const lane = rank.lanes[isBelow ? 1 : 0];
  const bar = lane?.nearest(place.time, 1 / frame.pixelsPerTime);
  if (bar) {
    const kind = { label: painter.profile.data.kinds[bar.kind]?.name ?? "", color: painter.color(bar.kind) };
    return tooltip(bar.name ?? "Several kernels, mostly of this kind", [kind, { label: rank.title }, ...when(bar.from, bar.to)]);
  }
  const gap = rank.gaps.find(({ from, to }) => from <= place.time && place.time < to);
  return gap && tooltip(`${rank.title} is idle`, [...when(gap.from, gap.to), gap.op ? `The CPU ran ${gap.op}` : "The CPU ran no recorded op"]);
}
