// Runs a drawing on an ECharts instance, on screen or off it.

import type * as ECharts from "echarts";
import { type Context, findDrawing, type Range } from "./drawing";
import type { LegendItem } from "./legend";
import type { Palette } from "./palette";
import { fontSize } from "./text";

declare global {
  interface Window {
    echarts?: typeof ECharts;
  }
}

type Option = ECharts.EChartsOption;

export interface Zooming {
  whole: Range;
  view?: (visible: Range) => Option;
}

/** The part of a chart's range that is zoomed to. New data may have moved the range, even out of view. */
export function visiblePart([min, max]: Range, visible: Range | undefined): Range | undefined {
  const [from, to] = [Math.max(visible?.[0] ?? min, min), Math.min(visible?.[1] ?? max, max)];
  return from < to && (from > min || to < max) ? [from, to] : undefined;
}

/** A chart's data, with the reader's choices. */
export interface Subject extends Pick<Context, "height" | "state" | "hidden" | "zoomable" | "detail"> {
  drawing: string;
  data: unknown;
  /** The range zoomed to, if any. */
  visible: Range | undefined;
}

/** Where it is drawn. */
export type Surface = Pick<Context, "width" | "palette" | "still" | "above" | "below" | "patch" | "onCleanup" | "redraw"> & {
  /** Without a chart, the drawing only computes its size. */
  chart: ECharts.EChartsType | undefined;
  /** Called before ECharts draws, which lays out the page. Changing the page afterwards would cost a second layout. */
  makeRoom?: (outcome: Outcome) => void;
};

export interface Outcome {
  height: number;
  legend: LegendItem[];
  zooming?: Zooming;
}

export function createChart(host: HTMLElement, renderer: "canvas" | "svg", width: number, height: number): ECharts.EChartsType {
  if (!window.echarts) throw new Error("ECharts is not loaded");
  const chart = window.echarts.init(host, undefined, { renderer, width, height });
  // Each new option makes ECharts measure where the picture lies in its host, which forces a layout of the page.
  // The host has no padding, so the answer is known.
  chart.getZr().painter.getViewportRootOffset = () => ({ offsetLeft: 0, offsetTop: 0 });
  return chart;
}

export function runDrawing(subject: Subject, surface: Surface): Outcome {
  const { chart, width } = surface;
  const outcome: Outcome = { height: subject.height, legend: [] };
  const option = findDrawing(subject.drawing)(subject.data, {
    ...surface,
    get chart() {
      if (!chart) throw new Error("a drawing used its chart while it was being sized");
      return chart;
    },
    sizing: !chart,
    detail: subject.detail,
    state: subject.state,
    hidden: subject.hidden,
    zoomable: subject.zoomable,
    get height() {
      return outcome.height;
    },
    setHeight: (pixels) => (outcome.height = Math.ceil(pixels)),
    legend: (items) => (outcome.legend = items),
    zoom(whole, view) {
      outcome.zooming = { whole, view };
      return visiblePart(whole, subject.visible);
    },
  });
  surface.makeRoom?.(outcome);
  if (!chart) return outcome;

  const { zooming } = outcome;
  const isResized = chart.getWidth() !== width || chart.getHeight() !== outcome.height;
  // Only the last of these steps draws.
  chart.setOption(withDefaults(option, chart, surface.palette), { notMerge: true, lazyUpdate: isResized || zooming?.view !== undefined });
  if (zooming?.view) chart.setOption(zooming.view(visiblePart(zooming.whole, subject.visible) ?? zooming.whole), { lazyUpdate: isResized });
  if (isResized) {
    chart.resize({ width, height: outcome.height });
    chart.getZr().flush();
  }
  return outcome;
}

function withDefaults(option: Option, chart: ECharts.EChartsType, palette: Palette): Option {
  return {
    animation: false,
    // Use one canvas, which is complete when setOption returns.
    hoverLayerThreshold: Infinity,
    textStyle: { fontFamily: palette.font, fontSize, color: palette.text },
    ...option,
    series: [option.series ?? []].flat().map((series) => ({ progressive: 0, ...series })),
    tooltip: option.tooltip && {
      className: "sb-tooltip-box",
      backgroundColor: palette.dark ? palette.surface : palette.background,
      borderWidth: 0,
      padding: 0,
      transitionDuration: 0,
      extraCssText: "box-shadow:none;border-radius:6px;z-index:5;",
      position: (pointer, _item, _box, _mark, { contentSize }) => besidePointer(chart.getDom(), pointer, contentSize),
      ...option.tooltip,
    },
  } as Option;
}

/** Keeps a tooltip within the width of its chart, or pair of charts. It may extend above a low chart. */
function besidePointer(host: HTMLElement, [x = 0, y = 0]: number[], [width = 0, height = 0]: number[]): number[] {
  const gap = 14;
  const chart = host.getBoundingClientRect();
  const room = host.closest(".sb-pair")?.getBoundingClientRect() ?? chart;
  const fitsAfter = chart.left + x + gap + width <= room.right;
  const left = fitsAfter ? x + gap : Math.max(room.left - chart.left, x - gap - width);
  const coversPointer = left <= x && x <= left + width;
  const top = coversPointer && y + gap + height > chart.height ? y - gap - height : Math.min(y + gap, chart.height - height);
  return [left, top];
}
