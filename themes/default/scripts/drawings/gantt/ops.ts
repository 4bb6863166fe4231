// The Gantt chart proper: what each device runs, and when.

import type { EChartsOption } from "echarts";
import type { Context } from "../../figure/drawing";
import type { LegendItem } from "../../figure/legend";
import { mix } from "../../figure/palette";
import { tooltip } from "../../figure/tooltip";
import { followPointer, manualTooltip, type Point, showTip } from "../sketch/pointer";
import { Sketch } from "../sketch/sketch";
import { Bars } from "./bars";
import { deviceLabels, Frame, onlyZoom } from "./frame";
import { type GanttData, kinds, type Timeline, timelineOf } from "./timeline";

/** Up to this height, the tooltip goes under the plot, where it hides none of the microbatch followed. */
const lowPlot = 340;

export function drawOps(data: GanttData, context: Context): EChartsOption {
  const { palette, state } = context;
  const timeline = timelineOf(data);
  const frame = new Frame(context, deviceLabels(timeline.rows, context), [0, data.axisEnd], 14);
  const bars = new Bars(timeline, frame, palette);
  context.legend(legendOf(timeline, bars, context));
  if (context.sizing) return onlyZoom(data, context);

  // A click keeps a microbatch in `state`, for as long as the schedule is the same; pointing highlights another one
  // temporarily.
  let pointed: number | undefined;
  const followed = () => pointed ?? (typeof state.microbatch === "number" && state.total === data.total ? state.microbatch : undefined);
  const highlight = () => {
    const [sketch, microbatch] = [new Sketch(palette), followed()];
    if (microbatch !== undefined) bars.drawMicrobatch(sketch, microbatch);
    return sketch.series("highlight", 1);
  };
  const point = (at?: Point) => {
    const [before, found] = [followed(), at && inspect(at, timeline, frame, bars)];
    pointed = found?.microbatch;
    if (followed() !== before) context.chart.setOption({ series: [highlight()] });
    showTip(context, at, found?.tip, frame.plot.height <= lowPlot ? frame.plot.y + frame.plot.height : undefined);
  };
  followPointer(context, point, (at) => {
    const clicked = inspect(at, timeline, frame, bars)?.microbatch;
    Object.assign(state, { total: data.total, microbatch: clicked === state.microbatch ? undefined : clicked });
    pointed = undefined;
    context.chart.setOption({ series: [highlight()] });
  });

  context.zoom([0, data.axisEnd], (visible) => {
    frame.visible = visible;
    const sketch = new Sketch(palette);
    for (const row of timeline.rows.keys()) sketch.box(mix(palette.background, palette.muted, 0.09), frame.bar(row, 0, data.total));
    sketch.flush();
    bars.drawAll(sketch);
    bars.drawCriticalPath(sketch);
    return { ...frame.timeAxis(), series: [sketch.series("ops"), highlight()] };
  });
  return { ...frame.rowAxis(), ...frame.timeAxis(), tooltip: manualTooltip };
}

function legendOf(timeline: Timeline, bars: Bars, { palette }: Context): LegendItem[] {
  const remarks = bars.merged
    ? ["Until you zoom in, ops merge into bands by their share of the time"]
    : [timeline.chunks > 1 && "Paler: next stage on the device", timeline.hasPairs && "Split: overlapped"];
  return [
    ...timeline.kindsUsed.map((kind) => ({ label: kinds[kind]?.name ?? "", color: bars.color(kind) })),
    { label: "Critical path", color: palette.text, line: { width: 2 } },
    ...remarks.flatMap((label) => (label ? [{ label }] : [])),
  ];
}

/** Describes the op or the bubble at a point. */
function inspect(at: Point, timeline: Timeline, frame: Frame, bars: Bars): { microbatch?: number; tip: HTMLElement } | undefined {
  const place = frame.locate(at);
  const row = place && timeline.rows[place.row];
  const slot = place && row?.slotAt(place.time);
  const step = slot === undefined ? undefined : row?.steps[slot];
  if (!place || !row || slot === undefined || !step) return undefined;

  const when = (from: number, duration: number) => [
    { label: "Start", value: frame.format(from) },
    { label: "Duration", value: frame.format(duration) },
  ];
  if (place.time < row.start(slot)) return { tip: tooltip(`Device ${row.device} waits`, when(row.start(slot) - step.wait, step.wait)) };

  const bar = frame.bar(place.row, 0, 0);
  const half = step.ops.length > 1 && at.y > bar.y + bar.height / 2 ? 1 : 0;
  const ops = step.ops.map(({ kind, chunk }, i) => ({
    label: kinds[kind]?.name ?? "",
    value: `microbatch ${row.microbatch(slot, i)}, stage ${row.stages[chunk]}`,
    color: bars.color(kind, chunk),
  }));
  const tip = tooltip(`Device ${row.device}`, [...ops, ...when(row.start(slot), step.duration), step.critical ? "On the critical path" : ""]);
  return { microbatch: row.microbatch(slot, half), tip };
}
