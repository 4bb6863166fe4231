// Cells coloured by value on two category axes: the Go type chart.Heatmap.

import type { EChartsOption, GraphicComponentOption } from "echarts";
import { axisHeight, categoryAxis, fitName, namedAxisHeight, plotArea, topName, topNameHeight } from "../figure/axis";
import { labelsBelow, labelsBeside, labelsSlanted } from "../figure/categories";
import { registerDrawing } from "../figure/drawing";
import { format, formatBare, nameWithUnit } from "../figure/format";
import { inkOn, mix, type Palette } from "../figure/palette";
import { fontSize, shorten, textWidth } from "../figure/text";
import { chooseScale, type Scale } from "../figure/ticks";
import { tooltip } from "../figure/tooltip";
import { type Axes, type Axis, describe, extent, type Measure, readAxis } from "./xy/model";

type Cell = [x: number, y: number, value: number | null];

interface HeatmapData extends Axes {
  option: Axes["option"] & { series: [{ data: Cell[] }] };
  value: Measure;
  notes?: string[];
}

const cell = { widest: 120, tallest: 36, leastForText: 18, leastTotal: 280 };
const key = { width: 240, bar: 8, height: 54 };

registerDrawing<HeatmapData>("heatmap", (data, context): EChartsOption => {
  const { palette, width } = context;
  const [x, y] = [readAxis(data.option.xAxis, data.x), readAxis(data.option.yAxis, data.y)];
  const [columns, rows] = [x.categories ?? [""], y.categories ?? [""]];
  const cells = data.option.series[0].data;
  const { unit, log } = data.value;

  // Many rows get square cells, as a matrix should; a few get room for their values.
  const rowHeight = Math.min(cell.tallest, Math.max((context.height - 64) / rows.length, 2), Math.max((width - 60) / columns.length, cell.leastTotal / rows.length));
  const beside = labelsBeside(rows, rowHeight, Math.min(width * 0.3, 240));
  const columnWidth = Math.min((width - beside.reach - 12) / columns.length, rowHeight < cell.leastForText ? rowHeight * 2 : cell.widest);
  const below = labelsBelow(columns, columnWidth) ?? labelsSlanted(columns, columnWidth);
  const xName = nameWithUnit(x.name, x.unit);
  const yName = nameWithUnit(y.name, y.unit);

  const spare = Math.max(0, width - 12 - Math.max(beside.reach, below.reach) - columnWidth * columns.length);
  const left = Math.max(beside.reach, below.reach) + spare / 2;
  const margins = {
    left,
    right: 12 + spare / 2,
    top: (yName ? topNameHeight : 0) + 4,
    bottom: (xName ? namedAxisHeight : axisHeight) + (below.labelsHeight ?? axisHeight) - axisHeight + key.height,
  };
  const height = margins.top + rowHeight * rows.length + margins.bottom;
  context.setHeight(height);
  if (context.sizing) return {};

  const [least, most] = extent(cells.map(([, , value]) => (log && (value ?? 0) <= 0 ? null : value)));
  const keyWidth = Math.min(key.width, width - 48);
  const scale = chooseScale({ min: data.value.min ?? least, max: data.value.max ?? most, pixels: keyWidth * 1.4, unit, log });
  const colorOf = colorScale(scale, palette);
  const texts = cells.map(([, , value]) => formatBare(value, unit));
  const showsValues = rowHeight >= cell.leastForText && texts.every((text) => textWidth(text) <= columnWidth - 6);
  const middle = Math.max(24 + keyWidth / 2, (left + width - margins.right) / 2);

  return {
    grid: { ...plotArea(margins), show: true, backgroundColor: palette.surface, borderWidth: 0 },
    xAxis: categoryAxis(palette, below.labels, { ...below, name: fitName(xName, width, margins) }),
    yAxis: { ...categoryAxis(palette, beside.labels, beside), inverse: true },
    graphic: [
      { ...topName(palette, yName, width - spare / 2), x: spare / 2 },
      colorKey(scale, colorOf, palette, nameWithUnit(data.value.name, unit), [Math.min(middle, width - 24 - keyWidth / 2) - keyWidth / 2, height - key.height], keyWidth),
    ],
    // ECharts wants a visual map for a heat map, though each cell brings its own colour.
    visualMap: { show: false, dimension: 2, inRange: { opacity: 1 }, outOfRange: { opacity: 1 } },
    series: {
      type: "heatmap",
      itemStyle: { borderColor: palette.background, borderWidth: Math.min(rowHeight, columnWidth) > 8 ? 1.5 : 0 },
      emphasis: { itemStyle: { borderColor: palette.text, borderWidth: 1.5 } },
      label: { show: showsValues, fontSize, formatter: ({ dataIndex }) => texts[dataIndex] ?? "" },
      data: cells.map(([column, row, value]) => {
        const color = value === null ? palette.surface : colorOf(value);
        const label = value === null ? { show: rowHeight >= fontSize, color: palette.muted } : { color: inkOn(color) };
        return { value: [column, row, 0], itemStyle: { color }, label };
      }),
    },
    tooltip: {
      formatter(pointed) {
        const { dataIndex } = pointed as { dataIndex: number };
        const [column, row, value] = cells[dataIndex] ?? [];
        const line = (axis: Axis, at?: number) => ({ label: axis.name, value: describe(axis, at) });
        const lines = [line(y, row), line(x, column), { label: data.value.name ?? "Value", value: format(value, unit) }];
        return tooltip("", [...lines, ...(data.notes?.[dataIndex]?.split("\n") ?? [])]);
      },
    },
  } as EChartsOption;
});

/** Values of both signs go from orange to blue, with no colour at zero. */
function colorScale({ min, max, share, log }: Scale, palette: Palette): (value: number) => string {
  if (min >= 0 || max <= 0) return (value) => palette.ramp(log && value <= 0 ? 0 : share(value));
  return (value) => mix(palette.grid, palette.series(value < 0 ? 2 : 1), Math.min(1, Math.abs(value) / Math.max(-min, max)));
}

function colorKey(
  scale: Scale,
  colorOf: (value: number) => string,
  palette: Palette,
  name: string,
  [x, y]: [number, number],
  width: number,
): GraphicComponentOption {
  const { min, max, log } = scale;
  const steps = 16;
  const colorStops = Array.from({ length: steps + 1 }, (_, i) => {
    const offset = i / steps;
    return { offset, color: colorOf(log ? min * (max / min) ** offset : min + (max - min) * offset) };
  });
  const write = (text: string, at: number, top: number) => ({
    type: "text",
    style: { text, x: at, y: top, align: "center", fill: palette.muted, lineHeight: 11, font: `11px ${palette.font}` },
  });
  const barTop = 26;
  const crowded = scale.ticks.length > 5;
  const children = [
    write(shorten(name, width + 40, 11), width / 2, 10),
    { type: "rect", shape: { y: barTop, width, height: key.bar, r: 2 }, style: { fill: { type: "linear", x: 0, y: 0, x2: 1, y2: 0, colorStops } } },
    ...scale.ticks.filter((_, i) => !crowded || i % 2 === 0).map((tick) => write(scale.label(tick), scale.share(tick) * width, barTop + key.bar + 5)),
  ];
  return { type: "group", x, y, silent: true, children } as GraphicComponentOption;
}
