// A chart on the page. It is drawn once it nears the screen, and again whenever it is seen with
// another width, palette or result.

import type { EChartsType } from "echarts";
import { loadAsset } from "../shared/load";
import { Source } from "./data";
import { html, keepingFocus, one } from "./dom";
import { legendEntry, type LegendItem } from "./legend";
import { currentPalette, type Palette } from "./palette";
import { createChart, runDrawing, type Subject } from "./run";
import { asPng, asSvg, drawStill } from "./still";
import { clearProblem, menu, save, showProblem, tool } from "./tools";
import { ZoomControl, type ZoomGroup } from "./zoom";

/** How far beyond the screen charts are drawn ahead, in pixels. */
const ahead = 300;
const leastDownloadWidth = 720;

const views = new Map<Element, ChartView>();
const waiting = new Set<ChartView>();

/** Draws in a later task, one chart to each, so that scrolling and typing go on in between. */
function schedule(view: ChartView): void {
  if (waiting.size === 0) setTimeout(drawNext);
  waiting.add(view);
}

/** A chart that was scrolled past before its turn is still drawn, after those on screen. */
function drawNext(): void {
  const [oldest] = waiting;
  const next = [...waiting].find((view) => view.isNear(0)) ?? oldest;
  if (!next) return;
  waiting.delete(next);
  if (waiting.size > 0) setTimeout(drawNext);
  next.drawIfStale();
}

function scheduleIfNear(view: ChartView | undefined): void {
  if (view?.isNear(ahead)) schedule(view);
}

const observers = [
  new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        const view = views.get(target);
        if (view && isIntersecting) schedule(view);
      }
    },
    { rootMargin: `${ahead}px` },
  ),
  new ResizeObserver((entries) => entries.forEach(({ target }) => scheduleIfNear(views.get(target)))),
];
document.addEventListener("shardbook:theme", () => views.forEach(scheduleIfNear));

export function allCharts(): ChartView[] {
  return [...views.values()];
}

export class ChartView {
  readonly element: HTMLElement;
  readonly #canvas: HTMLElement;
  readonly #legend = html("div", { class: "sb-legend" });
  readonly #above = html("div", { class: "sb-extras" });
  readonly #below = html("div", { class: "sb-extras" });
  readonly #zoom: ZoomControl;
  readonly #state = {};
  readonly #hidden = new Set<string>();
  #source: Source<unknown>;
  #chart: EChartsType | undefined;
  #cleanups: (() => void)[] = [];
  /** What the canvas shows, unless it is out of date. */
  #shown: { width: number; palette: Palette } | undefined;

  constructor(element: HTMLElement, group: ZoomGroup) {
    this.element = element;
    this.#canvas = one(element, ".sb-canvas");
    this.#source = new Source(element);
    this.#zoom = new ZoomControl(group, this.#canvas, () => this.#followZoom());
    const downloads = menu("Download chart", "download", [
      tool("PNG image", () => void this.#download("png", asPng)),
      tool("SVG image", () => void this.#download("svg", asSvg)),
    ]);
    element.prepend(html("div", { class: "sb-tools" }, this.#zoom.buttons, downloads), this.#above, this.#legend);
    this.#canvas.after(this.#below);
    views.set(element, this);
    for (const observer of observers) observer.observe(element);
  }

  /** Takes the data, and the place, of a newer element for the same chart. */
  replace(newer: HTMLElement): void {
    const source = new Source(newer);
    if (!source.equals(this.#source) || this.#zoom.visible) this.#shown = undefined;
    this.#source = source;
    this.element.dataset.height = newer.dataset.height;
    this.#canvas.setAttribute("aria-label", one(newer, ".sb-canvas").getAttribute("aria-label") ?? "");
    newer.replaceWith(this.element);
  }

  /** Brings the chart up to date: at once if it is on screen. */
  refresh(): void {
    if (this.isNear(0)) this.drawIfStale();
    else requestAnimationFrame(() => scheduleIfNear(this)); // so as not to hold up the frame that shows the others
  }

  dispose(): void {
    for (const observer of observers) observer.unobserve(this.element);
    views.delete(this.element);
    waiting.delete(this);
    this.#cleanUp();
    this.#zoom.leave();
    this.#chart?.dispose();
  }

  /** Fetches what drawing takes. */
  async prepare(): Promise<void> {
    await Promise.all([window.echarts ?? loadAsset("echarts"), this.#source.fetch()]);
  }

  /** The chart as it stands, with its legend, as a picture of this width. */
  still(width: number, title?: string): SVGSVGElement {
    return drawStill(this.#subject(), width, title);
  }

  drawIfStale(): void {
    const [width, palette] = [this.element.clientWidth, currentPalette()];
    if (this.#shown?.width === width && this.#shown.palette === palette) return;
    if (!this.isNear(Infinity)) return;
    if (!window.echarts || this.#source.data === undefined) {
      Promise.all([this.prepare(), this.#source.load()]).then(
        () => (window.echarts ? schedule(this) : this.#fail(new Error("ECharts did not start"))),
        (error: unknown) => this.#fail(error),
      );
      return;
    }
    this.#shown = { width, palette };
    try {
      keepingFocus(this.element, () => this.#draw(width, palette));
      clearProblem(this.element);
      this.element.dataset.state = "drawn";
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Whether the chart is shown, and within `margin` pixels of the screen. */
  isNear(margin: number): boolean {
    const { top, bottom, width } = this.element.getBoundingClientRect();
    const isFolded = this.element.closest("details:not([open])") !== null;
    return width > 0 && !isFolded && bottom >= -margin && top <= innerHeight + margin;
  }

  #subject(): Subject {
    const { drawing = "", height, zoom } = this.element.dataset;
    const [data, visible] = [this.#source.data, this.#zoom.visible];
    if (data === undefined) throw new Error("its data has not arrived");
    return { drawing, data, height: Number(height), state: this.#state, hidden: this.#hidden, zoomable: zoom !== undefined, visible };
  }

  #draw(width: number, palette: Palette): void {
    const subject = this.#subject();
    const chart = (this.#chart ??= createChart(this.#canvas, "canvas", width, subject.height));
    this.#cleanUp();
    const { height, legend, zooming } = runDrawing(subject, {
      chart,
      width,
      palette,
      still: false,
      above: this.#above,
      below: this.#below,
      onCleanup: (undo) => this.#cleanups.push(undo),
      redraw: () => this.#redraw(),
    });
    this.#canvas.style.height = `${height}px`;
    this.#showLegend(legend);
    this.#zoom.attach(chart, zooming);
  }

  #cleanUp(): void {
    for (const undo of this.#cleanups.splice(0)) undo();
    this.#chart?.off();
    this.#above.replaceChildren();
    this.#below.replaceChildren();
  }

  #redraw(): void {
    this.#shown = undefined;
    // Later, since a drawing may ask from within an event of the chart that is about to change.
    queueMicrotask(() => this.drawIfStale());
  }

  #followZoom(): void {
    if (this.#shown && this.isNear(ahead)) this.#zoom.show();
    else this.#shown = undefined;
  }

  #showLegend(items: LegendItem[]): void {
    const labels = items.filter((item) => item.toggle).map((item) => item.label);
    const hidden = this.#hidden;
    const toggle = (label: string, alone: boolean) => {
      if (alone) labels.forEach((other) => hidden.add(other));
      if (!hidden.delete(label)) hidden.add(label);
      // Turning off the last one brings all back.
      if (labels.every((other) => hidden.has(other))) hidden.clear();
      this.#redraw();
    };
    const point = (seriesName: string, pointing: boolean) =>
      this.#chart?.dispatchAction({ type: pointing ? "highlight" : "downplay", seriesName });
    this.#legend.replaceChildren(...items.map((item) => legendEntry(item, hidden, { toggle, point })));
  }

  async #download(extension: string, encode: (picture: SVGSVGElement) => Blob | Promise<Blob>): Promise<void> {
    const title = this.element.parentElement?.querySelector(".sb-block-title")?.textContent ?? undefined;
    try {
      await this.prepare();
      save(this.element, extension, await encode(this.still(Math.max(this.element.clientWidth, leastDownloadWidth), title)));
    } catch (error) {
      showProblem(this.element, "The chart could not be saved", error);
    }
  }

  #fail(error: unknown): void {
    this.element.dataset.state = "failed";
    showProblem(this.element, "The chart could not be drawn", error);
  }
}
