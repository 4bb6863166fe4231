// A chart on the page. It takes its final size at once, and is drawn when it nears the screen,
// and again whenever it is seen with another width, palette or result.

import type { EChartsType } from "echarts";
import { loadAsset } from "../shared/load";
import { patchChildren, plainPatcher } from "../shared/patch";
import { keepingPlace } from "../shared/place";
import { Source } from "./data";
import { html, keepingFocus, one } from "./dom";
import { legendEntry, type LegendItem } from "./legend";
import { currentPalette, type Palette } from "./palette";
import { ahead, dismiss, enlist, postpone, schedule } from "./queue";
import { createChart, runDrawing, type Subject } from "./run";
import { asPng, asSvg, drawStill } from "./still";
import { clearProblem, menu, save, showProblem, tool } from "./tools";
import { ZoomControl, type ZoomGroup } from "./zoom";

const leastDownloadWidth = 720;

/** What the reader chose in one chart. */
export interface ChartChoices {
  /** State that belongs to the drawing; see Context.state. */
  state: Record<string, unknown>;
  /** The legend's labels that are off. */
  hidden: string[];
}

export class ChartView {
  readonly element: HTMLElement;
  readonly #canvas: HTMLElement;
  readonly #legend = html("div", { class: "sb-legend" });
  readonly #above = html("div", { class: "sb-extras" });
  readonly #below = html("div", { class: "sb-extras" });
  readonly #patched = { above: html("div", { class: "sb-extras" }), below: html("div", { class: "sb-extras" }) };
  readonly #zoom: ZoomControl;
  readonly #choices: ChartChoices;
  #source: Source<unknown>;
  #detail: Source<unknown> | undefined;
  #chart: EChartsType | undefined;
  /** The series that the reader points at in the legend. */
  #pointed: string | undefined;
  #cleanups: (() => void)[] = [];
  /** What the legend was made from. Making it again would cost a layout. */
  #legendShown = "";
  /** What the canvas shows, unless it is out of date. */
  #shown: { width: number; palette: Palette } | undefined;
  /** The width for which the chart has its final height. */
  #sizedFor: number | undefined;

  constructor(element: HTMLElement, group: ZoomGroup, choices: ChartChoices) {
    this.element = element;
    this.#choices = choices;
    this.#detail = detailOf(element);
    this.#canvas = one(element, ".sb-canvas");
    this.#source = new Source(element);
    this.#zoom = new ZoomControl(group, this.#canvas, () => this.#followZoom());
    const downloads = menu("Download chart", "download", [
      tool("PNG image", () => void this.#download("png", asPng)),
      tool("SVG image", () => void this.#download("svg", asSvg)),
    ]);
    element.prepend(html("div", { class: "sb-tools" }, this.#zoom.buttons, downloads), this.#patched.above, this.#above, this.#legend);
    this.#canvas.after(this.#below, this.#patched.below);
    enlist(this);
  }

  /** Takes the data of a newer element for the same chart. */
  replace(newer: HTMLElement): void {
    const source = new Source(newer);
    if (!source.equals(this.#source) || this.#zoom.group.visible) this.#shown = this.#sizedFor = undefined;
    this.#source = source;
    this.#detail = detailOf(newer);
    this.element.dataset.height = newer.dataset.height;
    this.#canvas.setAttribute("aria-label", one(newer, ".sb-canvas").getAttribute("aria-label") ?? "");
  }

  /** Its width, if it is on screen. */
  widthInView(): number | undefined {
    return this.isNear(0) ? this.element.clientWidth : undefined;
  }

  /** Brings the chart up to date: at once if it is on screen, which `width` says. It measures nothing. */
  refresh(width: number | undefined): void {
    if (width !== undefined && !this.#shows(width)) this.#draw(width);
    postpone(this); // the new result may also have moved it
  }

  dispose(): void {
    dismiss(this);
    this.#cleanUp();
    this.#zoom.leave();
    this.#chart?.dispose();
  }

  /** Loads ECharts and the chart's data. */
  async prepare(): Promise<void> {
    await Promise.all([window.echarts ?? loadAsset("echarts"), this.#source.fetch()]);
  }

  /** The chart in its current state, with its legend, as a picture of this width. */
  still(width: number, title?: string): SVGSVGElement {
    return drawStill(this.#subject(), width, title);
  }

  /** Gives the chart the height, legend and controls that it will have when drawn. This needs no ECharts. */
  size(): void {
    const width = this.element.clientWidth;
    if (this.#sizedFor === width || !this.isNear(Infinity)) return;
    if (this.#source.data === undefined) {
      // If the data fails, the chart says so when it comes into view.
      this.#source.load().then(() => this.size(), () => undefined);
      return;
    }
    this.#shown = undefined;
    try {
      keepingPlace(this.element, () => this.#run(undefined, width, currentPalette()));
    } catch {
      this.#sizedFor = width; // the error is shown when it is drawn; a custom drawing may not support sizing
    }
  }

  drawIfStale(): void {
    const width = this.element.clientWidth;
    if (!this.#shows(width) && this.isNear(Infinity)) keepingPlace(this.element, () => this.#draw(width));
  }

  #shows(width: number): boolean {
    return this.#shown?.width === width && this.#shown.palette === currentPalette();
  }

  #draw(width: number): void {
    const palette = currentPalette();
    if (!window.echarts || this.#source.data === undefined) {
      Promise.all([this.prepare(), this.#source.load()]).then(
        () => (window.echarts ? schedule(this) : this.#fail(new Error("ECharts did not start"))),
        (error: unknown) => this.#fail(error),
      );
      return;
    }
    this.#shown = { width, palette };
    try {
      this.#chart ??= createChart(this.#canvas, "canvas", width, this.#canvas.clientHeight || Number(this.element.dataset.height));
      this.#run(this.#chart, width, palette);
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
    const [{ data }, { visible }, { state, hidden }] = [this.#source, this.#zoom.group, this.#choices];
    if (data === undefined) throw new Error("its data has not arrived");
    const detail = () => this.#loadDetail();
    return { drawing, data, detail, height: Number(height), state, hidden: new Set(hidden), zoomable: zoom !== undefined, visible };
  }

  /** If the detail cannot be loaded, the chart goes on with what it has. */
  #loadDetail(): unknown {
    const detail = this.#detail;
    if (!detail || detail.data !== undefined) return detail?.data;
    this.#detail = undefined;
    const source = this.#source;
    const show = () => {
      if (source === this.#source) this.#detail = detail;
      this.#redraw();
    };
    detail.load().then(show, (error: unknown) => showProblem(this.element, "The chart's detail could not be loaded", error));
    return undefined;
  }

  #run(chart: EChartsType | undefined, width: number, palette: Palette): void {
    const run = () => {
      this.#cleanUp();
      const unused = new Set(Object.values(this.#patched));
      runDrawing(this.#subject(), {
        chart,
        width,
        palette,
        still: false,
        patch: (place, ...wanted) => {
          const host = this.#patched[place];
          unused.delete(host);
          patchChildren(host, html("div", {}, ...wanted), plainPatcher);
          return host;
        },
        above: this.#above,
        below: this.#below,
        onCleanup: (undo) => this.#cleanups.push(undo),
        redraw: () => this.#redraw(),
        makeRoom: ({ height, legend, zooming }) => {
          for (const host of unused) host.replaceChildren();
          this.#canvas.style.height = `${height}px`;
          this.#sizedFor = width;
          this.#showLegend(legend);
          this.#zoom.attach(chart, zooming);
        },
      });
    };
    keepingFocus(this.element, run);
  }

  #cleanUp(): void {
    for (const undo of this.#cleanups.splice(0)) undo();
    // ECharts would keep the other series faded, for a pointer that has since left.
    if (this.#pointed !== undefined) this.#point(this.#pointed, false);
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
    const isNear = this.isNear(ahead);
    if (this.#shown && isNear && this.#zoom.show()) return;
    this.#shown = undefined;
    if (isNear) this.drawIfStale();
    else this.#zoom.showButtons();
  }

  #point(seriesName: string, pointing: boolean): void {
    // Highlighting a series that is not there would fade all that are.
    if (pointing ? this.#choices.hidden.includes(seriesName) : this.#pointed === undefined) return;
    this.#pointed = pointing ? seriesName : undefined;
    this.#chart?.dispatchAction({ type: pointing ? "highlight" : "downplay", seriesName });
  }

  #showLegend(items: LegendItem[]): void {
    const wanted = JSON.stringify([items, this.#choices.hidden]);
    if (wanted === this.#legendShown) return;
    this.#legendShown = wanted;
    const labels = items.filter((item) => item.toggle).map((item) => item.label);
    const toggle = (label: string, alone: boolean) => {
      const hidden = new Set(this.#choices.hidden);
      if (alone) labels.forEach((other) => hidden.add(other));
      if (!hidden.delete(label)) hidden.add(label);
      // Turning off the last one brings all back.
      this.#choices.hidden = labels.every((other) => hidden.has(other)) ? [] : [...hidden];
      this.#redraw();
    };
    const point = (label: string, pointing: boolean) => this.#point(label, pointing);
    this.#legend.replaceChildren(...items.map((item) => legendEntry(item, new Set(this.#choices.hidden), { toggle, point })));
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

function detailOf(chart: Element): Source<unknown> | undefined {
  const holder = chart.querySelector(":scope > .sb-detail-data");
  return holder ? new Source(holder) : undefined;
}
