// A drawing turns the data of one kind of chart into an ECharts option. Each file directly in
// scripts/drawings/ is bundled, and registers its drawing under the name that the engine gives
// to chart.Custom:
//
//   registerDrawing<Bars>("bars", (data, context) => ({ xAxis: …, yAxis: …, series: … }));
//
// A drawing runs again whenever its data, width, colour scheme or legend changes, and its option
// replaces the last one whole. It also runs off screen, on an SVG chart, for printing and
// downloads. So it keeps nothing between runs but `context.state`, and leaves `data` unchanged.
// Animation, progressive rendering, the font and the tooltip's look are set for it.
//
// Text from data must stay text. Never put it in a string `formatter`, where ECharts expands
// {b}, nor in a label that has `rich`. Return it from a formatter function, and build tooltips
// with ./tooltip. See also ./axis, ./format, ./palette and ./text.

import type { EChartsOption, EChartsType } from "echarts";
import type { LegendItem } from "./legend";
import type { Palette } from "./palette";

export type Range = readonly [from: number, to: number];

export type Place = "above" | "below";

export interface Context {
  /** The available width, in CSS pixels. */
  readonly width: number;
  /** The height that the engine asked for, until setHeight changes it. */
  readonly height: number;
  setHeight(pixels: number): void;
  readonly palette: Palette;
  /** True for print and downloads, where nobody can point or click. */
  readonly still: boolean;
  /**
   * True when the page only makes room for the chart, so that nothing moves when it is drawn.
   * Set the height, the legend, the zoom and the controls, and return. There is no `chart` yet.
   */
  readonly sizing: boolean;

  /** For events and partial updates. Handlers added with `chart.on` are removed before the next run. */
  readonly chart: EChartsType;
  /**
   * Hosts for HTML above and below the chart, emptied before each run and left out of print and
   * downloads. Labels, selects, inputs and buttons in them are styled, and keep the focus.
   */
  readonly above: HTMLElement;
  readonly below: HTMLElement;
  /**
   * Shows HTML as those hosts do, but changes only what differs from the last call, which is faster. Old elements may
   * stand for the new ones, so give them no handlers: listen on the host that is returned, and undo that in `onCleanup`.
   */
  patch(place: Place, ...wanted: HTMLElement[]): HTMLElement;
  /** Undoes anything else, such as a handler on `chart.getZr()`, before the next run. */
  onCleanup(undo: () => void): void;

  /** The reader's choices, as JSON. They outlive runs, new data and reloads, so check them against the data. */
  readonly state: Record<string, unknown>;
  /** Runs the drawing again, as after a change to `state`. */
  redraw(): void;

  /** Shows a legend above the chart. It wraps, and is part of print and downloads. */
  legend(items: LegendItem[]): void;
  /** The labels of the legend's toggles that are off. Leave those series out. */
  readonly hidden: ReadonlySet<string>;

  /** Whether the engine put the chart in a Zoom group. A drawing may zoom without one. */
  readonly zoomable: boolean;
  /**
   * Lets the reader zoom along the first x axis, which is linear and spans `whole`, together with
   * the other charts of its Zoom group. `view` gives the part of the option that depends on the
   * visible range: at least `xAxis`, from numericAxis with that range as `min` and `max`, and for
   * a large chart the `series` with just the visible items. It is merged in after the drawing's
   * own option, and again at each step of a zoom. Series need `clip: true`. Add no dataZoom.
   * Without `view`, the whole drawing runs again at each step. The result is the range zoomed to, if any.
   */
  zoom(whole: Range, view?: (visible: Range) => EChartsOption): Range | undefined;
  /** The finer data of a thinned chart. The first call starts to load it, and the drawing runs again once it is there. */
  detail(): unknown;
}

export type Drawing<Data> = (data: Data, context: Context) => EChartsOption;

const drawings = new Map<string, Drawing<unknown>>();

/** `Data` is the JSON that the engine wrote, and is not checked. */
export function registerDrawing<Data>(name: string, drawing: Drawing<Data>): void {
  drawings.set(name, drawing as Drawing<unknown>);
}

export function findDrawing(name: string): Drawing<unknown> {
  const drawing = drawings.get(name);
  if (!drawing) throw new Error(`the theme has no drawing named "${name}"`);
  return drawing;
}
