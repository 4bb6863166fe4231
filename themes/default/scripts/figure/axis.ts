// The shared style of all axes. The caller sets the grid's margins in pixels; these are what they need:
//
//   const scale = chooseScale({ min: 0, max: 55, pixels: 900, unit: "ms" });
//   return { grid: plotArea({ left: 60, right: 16, top: 8, bottom: namedAxisHeight }),
//            xAxis: numericAxis(palette, scale, nameWithUnit("Time", "ms")), … };

import type { GraphicComponentOption, GridComponentOption, XAXisComponentOption, YAXisComponentOption } from "echarts";
import type { Palette } from "./palette";
import { fontSize, lineHeight, shorten } from "./text";
import type { Scale } from "./ticks";

export type AxisOption = XAXisComponentOption & YAXisComponentOption;

export interface Margins {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** Between an axis and its labels. */
export const labelMargin = 8;
/** The room under a horizontal axis with one line of labels, without and with a name. */
export const axisHeight = labelMargin + lineHeight + 2;
export const namedAxisHeight = axisHeight + lineHeight + 6;

/** A grid with exactly these margins. */
export function plotArea(margins: Margins): GridComponentOption {
  return { ...margins, outerBoundsMode: "none" };
}

function common(palette: Palette, name: string, labelsHeight: number) {
  return {
    name,
    nameLocation: "middle" as const,
    nameGap: labelsHeight + 4,
    nameMoveOverlap: false,
    nameTextStyle: { color: palette.muted, fontSize, fontWeight: 500 },
    axisLine: { show: false, onZero: false, lineStyle: { color: palette.axis } },
  };
}

/** An axis with grid lines at the ticks of `scale`. Only a horizontal one takes a name. */
export function numericAxis(palette: Palette, scale: Scale, name = ""): AxisOption {
  const customValues = scale.ticks;
  return {
    ...common(palette, name, axisHeight),
    type: scale.log ? "log" : "value",
    min: scale.min,
    max: scale.max,
    axisTick: { show: false, customValues },
    splitLine: { show: true, lineStyle: { color: palette.grid } },
    axisLabel: {
      color: palette.muted,
      fontSize,
      margin: labelMargin,
      customValues,
      showMinLabel: true,
      showMaxLabel: true,
      formatter: (value: number) => scale.label(value),
    },
  } as AxisOption;
}

export interface CategoryLayout {
  name?: string;
  /** Label every nth category. */
  stride?: number;
  rotate?: number;
  /** The room that the labels of a horizontal axis take, above its name. */
  labelsHeight?: number;
}

/** An axis of labels that the caller has fitted with ./text. A vertical one wants `inverse: true`. */
export function categoryAxis(palette: Palette, labels: readonly string[], layout: CategoryLayout = {}): AxisOption {
  const { name = "", stride = 1, rotate = 0, labelsHeight = axisHeight } = layout;
  return {
    ...common(palette, name, labelsHeight),
    type: "category",
    // Use positions as the categories, because labels may repeat.
    data: labels.map((_, i) => String(i)),
    axisTick: { show: false },
    splitLine: { show: false },
    axisLabel: {
      color: palette.text,
      fontSize,
      lineHeight,
      margin: labelMargin,
      interval: stride - 1,
      showMinLabel: true,
      rotate,
      formatter: (position: string) => labels[Number(position)] ?? "",
    },
  } as AxisOption;
}

/** Fits the name of a horizontal axis, which is centred on the plot and not on the chart. */
export function fitName(name: string, width: number, { left, right }: Pick<Margins, "left" | "right">): string {
  return shorten(name, (width - Math.abs(left - right)) * 0.96);
}

/** The room that topName takes. */
export const topNameHeight = lineHeight + 3;

/** Names the vertical axis from the top left corner, where the text is horizontal and takes no width from the plot. */
export function topName(palette: Palette, name: string, width: number): GraphicComponentOption {
  const style = { text: shorten(name, width * 0.96), fill: palette.muted, lineHeight, font: `500 ${fontSize}px ${palette.font}` };
  return { type: "text", x: 0, y: 0, silent: true, style };
}
