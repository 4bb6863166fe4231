// The activations that each device keeps, on the rows and the time axis of its Gantt chart.

import type { EChartsOption } from "echarts";
import type { Context } from "../../figure/drawing";
import { format } from "../../figure/format";
import { mix } from "../../figure/palette";
import { fontSize, widest } from "../../figure/text";
import { tooltip } from "../../figure/tooltip";
import { followPointer, manualTooltip, type Point, showTip } from "../sketch/pointer";
import { px, Sketch } from "../sketch/sketch";
import { deviceLabels, Frame, onlyZoom } from "./frame";
import { type GanttData, kinds, type Row, timelineOf } from "./timeline";

/** A forward takes its memory when it starts, and a backward frees it when it ends. */
class Activations {
  readonly peak: number = 0;
  private readonly during: Int32Array;
  private readonly after: Int32Array;

  constructor(readonly row: Row) {
    this.during = new Int32Array(row.steps.length);
    this.after = new Int32Array(row.steps.length);
    let held = 0;
    for (const [slot, { ops }] of row.steps.entries()) {
      let most = held;
      for (const { kind } of ops) most = Math.max(most, (held += kinds[kind]?.held ?? 0));
      this.during[slot] = most;
      this.after[slot] = held;
      this.peak = Math.max(this.peak, most);
    }
  }

  at(time: number): number {
    const slot = this.row.slotAt(time);
    return (time >= this.row.start(slot) ? this.during[slot] : this.after[slot - 1]) ?? 0;
  }

  /** The level from each x onwards. Changes within one pixel become the highest of them. */
  outline(frame: Frame): [x: number, level: number][] {
    const corners: [number, number][] = [[frame.plot.x, this.at(frame.visible[0])]];
    let current = this.at(frame.visible[0]);
    const change = (time: number, level = 0) => {
      const x = Math.round(frame.x(time));
      const corner = corners.at(-1) as [number, number];
      if (x === corner[0]) {
        corner[1] = Math.max(corner[1], level);
      } else {
        if (current !== corner[1] && x > corner[0] + 1) corners.push([corner[0] + 1, current]);
        corners.push([x, level]);
      }
      current = level;
    };
    const [first, last] = this.row.between(...frame.visible);
    for (let slot = first; slot < last; slot++) {
      // The instant between two slots that touch has no level of its own.
      if (this.row.steps[slot]?.wait && slot > first) change(this.row.end(slot - 1), this.after[slot - 1]);
      change(this.row.start(slot), this.during[slot]);
    }
    if (last > first) corners.push([Math.round(frame.x(this.row.end(last - 1))), this.after[last - 1] ?? 0]);
    return corners;
  }
}

export function drawMemory(data: GanttData, top: number, context: Context): EChartsOption {
  const { palette } = context;
  const { rows } = timelineOf(data);
  const devices = rows.map((row) => new Activations(row));
  const inMicrobatches = (held: number) => format(held / data.stagesPerDevice);
  const peaks = devices.map(({ peak }) => `peak ${inMicrobatches(peak)}`);
  const frame = new Frame(context, deviceLabels(rows, context), [0, data.axisEnd], Math.ceil(widest(peaks)) + 14);
  if (context.sizing) return onlyZoom(data, context);

  const point = (at?: Point) => {
    const place = at && frame.locate(at);
    const device = place && devices[place.row];
    const held = place && device ? device.at(place.time) : 0;
    const lines = [
      { label: "Time", value: frame.format(place?.time ?? 0) },
      { label: "Microbatches", value: inMicrobatches(held) },
      { label: "Activations", value: format(held) },
    ];
    showTip(context, at, device && tooltip(`Device ${device.row.device}`, lines));
  };
  followPointer(context, point, point);

  const color = palette.series(1);
  context.zoom([0, data.axisEnd], (visible) => {
    frame.visible = visible;
    const sketch = new Sketch(palette);
    devices.forEach((device, index) => {
      const bar = frame.bar(index, 0, data.total);
      const floor = bar.y + bar.height;
      const y = (level: number) => px(floor - (bar.height * level) / data.stagesPerDevice / top);
      const line = `M${bar.x} ${floor}${device.outline(frame).map(([x, level]) => `H${x}V${y(level)}`).join("")}H${px(bar.x + bar.width)}`;
      sketch.path(`${line}V${floor}z`, { fill: mix(palette.background, color, 0.28) });
      sketch.path(line, { stroke: color, lineWidth: 1.25 });
      sketch.text(peaks[index] ?? "", context.width - 2, bar.y + frame.rowHeight / 2, palette.muted, { size: fontSize, weight: 400, align: "right" });
    });
    return { ...frame.timeAxis(), series: [sketch.series("memory")] };
  });
  return { ...frame.rowAxis(), ...frame.timeAxis(), tooltip: manualTooltip };
}
