// Where times and rows fall in the chart.

import type { EChartsOption } from "echarts";
import { categoryAxis, labelMargin, namedAxisHeight, numericAxis, plotArea } from "../../figure/axis";
import type { Context, Range } from "../../figure/drawing";
import { nameWithUnit } from "../../figure/format";
import { lineHeight, widest } from "../../figure/text";
import { chooseScale } from "../../figure/ticks";
import type { Point } from "../sketch/pointer";
import type { Box } from "../sketch/sketch";
import type { GanttData, Row } from "./timeline";

const timeUnit = "ms";
const narrow = 520;

/** Finishes a chart that is only being sized. It declares the zoom, because the zoom buttons take room. */
export function onlyZoom({ axisEnd }: Pick<GanttData, "axisEnd">, context: Context): EChartsOption {
  context.zoom([0, axisEnd]);
  return {};
}

export function deviceLabels(rows: readonly Row[], { width }: Context): string[] {
  return rows.map(({ device }) => (width < narrow ? `D${device}` : `Device ${device}`));
}

export class Frame {
  readonly plot: Box;
  readonly rowHeight: number;
  /** The room between the bars of neighbouring rows. */
  readonly rowGap: number;

  constructor(
    private readonly context: Context,
    private readonly labels: string[],
    public visible: Range,
    right: number,
    top = 4,
  ) {
    const left = Math.ceil(widest(this.labels)) + labelMargin + 2;
    this.rowHeight = Math.max(1, Math.floor((context.height - top - namedAxisHeight) / labels.length));
    this.rowGap = this.rowHeight < 15 ? 1 : Math.min(6, Math.floor(this.rowHeight / 5));
    this.plot = { x: left, y: top, width: context.width - left - right, height: this.rowHeight * labels.length };
  }

  get pixelsPerTime(): number {
    return this.plot.width / (this.visible[1] - this.visible[0]);
  }

  /** Times out of view land on the plot's edge. */
  x(time: number): number {
    return this.plot.x + Math.min(Math.max((time - this.visible[0]) * this.pixelsPerTime, 0), this.plot.width);
  }

  /** The visible part of a row's bar between two times. */
  bar(row: number, from: number, to: number): Box {
    const x = this.x(from);
    const y = this.plot.y + row * this.rowHeight + Math.floor(this.rowGap / 2);
    return { x, y, width: this.x(to) - x, height: this.rowHeight - this.rowGap };
  }

  locate({ x, y }: Point): { row: number; time: number } | undefined {
    const [across, down] = [x - this.plot.x, y - this.plot.y];
    if (across < 0 || across > this.plot.width || down < 0 || down >= this.plot.height) return undefined;
    return { row: Math.floor(down / this.rowHeight), time: this.visible[0] + across / this.pixelsPerTime };
  }

  /** Writes a moment or a duration with enough digits to tell neighbouring pixels apart. */
  format(time: number): string {
    const decimals = Math.min(Math.max(Math.ceil(Math.log10(this.pixelsPerTime)), 3), 20);
    return `${time.toLocaleString("en-US", { maximumFractionDigits: decimals })} ${timeUnit}`;
  }

  /** The parts of the option that zooming leaves alone. */
  rowAxis(): EChartsOption {
    const { width, height, palette } = this.context;
    const { x, y } = this.plot;
    const stride = 2 ** Math.max(0, Math.ceil(Math.log2(lineHeight / this.rowHeight)));
    return {
      grid: plotArea({ left: x, top: y, right: width - x - this.plot.width, bottom: height - y - this.plot.height }),
      yAxis: { ...categoryAxis(palette, this.labels, { stride }), inverse: true },
    };
  }

  timeAxis(): EChartsOption {
    const scale = chooseScale({ min: this.visible[0], max: this.visible[1], pixels: this.plot.width, unit: timeUnit });
    return { xAxis: numericAxis(this.context.palette, scale, nameWithUnit("Time", timeUnit)) };
  }
}
