// Zooming along x. The wheel alone and a vertical swipe always scroll the page. A reader zooms by
// the buttons, by dragging across the chart, or by Ctrl and the wheel, which is also a trackpad's
// pinch; and then pans by the buttons, by scrolling sideways, or by a drag with Shift or a finger.

import type { EChartsType } from "echarts";
import { html } from "./dom";
import type { Range } from "./drawing";
import { visiblePart, type Zooming } from "./run";
import { setEnabled, tool } from "./tools";

const deepest = 1e6;
/** A drag shorter than this many pixels is a click. */
const leastDrag = 6;

/** Charts that show the same range of x. */
export class ZoomGroup {
  readonly members = new Set<() => void>();
  visible: Range | undefined;
  #frame = 0;

  constructor(visible?: Range) {
    this.visible = visible;
  }

  set(visible: Range | undefined): void {
    this.visible = visible;
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      for (const follow of this.members) follow();
    });
  }
}

export class ZoomControl {
  readonly #group: ZoomGroup;
  readonly #canvas: HTMLElement;
  readonly #follow: () => void;
  #target: (Zooming & { chart: EChartsType | undefined }) | undefined;

  readonly #reset = tool("Reset", () => this.#group.set(undefined));
  readonly #earlier = tool("Pan left", () => this.#pan(-0.5), "previous");
  readonly #later = tool("Pan right", () => this.#pan(0.5), "next");
  readonly #out = tool("Zoom out", () => this.#scale(2), "zoomOut");
  readonly #in = tool("Zoom in, or drag across the chart", () => this.#scale(0.5), "zoomIn");
  readonly buttons = html("span", { class: "sb-zoom", hidden: "" }, this.#reset, this.#earlier, this.#later, this.#out, this.#in);

  constructor(group: ZoomGroup, canvas: HTMLElement, follow: () => void) {
    this.#group = group;
    this.#canvas = canvas;
    this.#follow = follow;
    this.#reset.addEventListener("click", () => this.#in.focus());
  }

  get group(): ZoomGroup {
    return this.#group;
  }

  get #visible(): Range | undefined {
    return this.#target && visiblePart(this.#target.whole, this.#group.visible);
  }

  /** Called after each run of the drawing. */
  attach(chart: EChartsType | undefined, zooming: Zooming | undefined): void {
    this.#target = zooming && { ...zooming, chart };
    this.buttons.hidden = !zooming;
    this.showButtons();
    if (!zooming || this.#group.members.has(this.#follow)) return;
    this.#group.members.add(this.#follow);
    this.#canvas.classList.add("sb-zoomable");
    this.#canvas.addEventListener("pointerdown", (event) => this.#drag(event));
    this.#canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.#canvas.addEventListener("dblclick", () => this.#group.set(undefined));
  }

  leave(): void {
    this.#group.members.delete(this.#follow);
  }

  /** Makes the chart show the group's range, unless its drawing must run again for that. */
  show(): boolean {
    if (!this.#target?.view) return false;
    this.#target.chart?.setOption(this.#target.view(this.#range));
    this.showButtons();
    return true;
  }

  get #whole(): Range {
    return this.#target?.whole ?? [0, 1];
  }

  get #range(): Range {
    return this.#visible ?? this.#whole;
  }

  showButtons(): void {
    for (const button of [this.#reset, this.#earlier, this.#later]) button.hidden = !this.#visible;
    setEnabled(this.#out, this.#visible !== undefined);
    setEnabled(this.#earlier, this.#range[0] > this.#whole[0]);
    setEnabled(this.#later, this.#range[1] < this.#whole[1]);
  }

  #move(from: number, to: number): void {
    const [min, max] = this.#whole;
    const span = Math.max(to - from, (max - min) / deepest, Math.abs(to) * 1e-12);
    const start = Math.max(min, Math.min(from, max - span));
    this.#group.set(span < (max - min) * 0.999 ? [start, from >= max - span ? max : start + span] : undefined);
  }

  #pan(share: number, [from, to] = this.#range): void {
    this.#move(from + (to - from) * share, to + (to - from) * share);
  }

  #scale(factor: number, around = (this.#range[0] + this.#range[1]) / 2): void {
    const [from, to] = this.#range;
    this.#move(around - (around - from) * factor, around + (to - around) * factor);
  }

  #valueAt({ clientX }: MouseEvent): number {
    const x = clientX - this.#canvas.getBoundingClientRect().left;
    const value = Number(this.#target?.chart?.convertFromPixel({ xAxisIndex: 0 }, x));
    return Math.min(Math.max(value, this.#range[0]), this.#range[1]);
  }

  #wheel(event: WheelEvent): void {
    if (!this.#target) return;
    if (event.ctrlKey || event.metaKey) {
      this.#scale(Math.exp(Math.max(-40, Math.min(event.deltaY, 40)) / 100), this.#valueAt(event));
    } else if (this.#visible && Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.#pan(event.deltaX / this.#canvas.clientWidth);
    } else {
      return;
    }
    event.preventDefault();
  }

  #drag(down: PointerEvent): void {
    if (!this.#target || down.button !== 0) return;
    const pansFrom = down.shiftKey || down.pointerType === "touch" ? this.#visible : undefined;
    const band = html("div", { class: "sb-band" });
    const dragging = new AbortController();
    const distance = (event: PointerEvent) => event.clientX - down.clientX;
    const on = (type: "pointermove" | "pointerup" | "pointercancel", listener: (event: PointerEvent) => void) =>
      addEventListener(type, listener, { signal: dragging.signal });
    const end = () => {
      dragging.abort();
      band.remove();
    };

    on("pointermove", (event) => {
      if (pansFrom) {
        this.#pan(-distance(event) / this.#canvas.clientWidth, pansFrom);
      } else if (band.isConnected || Math.abs(distance(event)) >= leastDrag) {
        band.style.left = `${Math.min(down.clientX, event.clientX) - this.#canvas.getBoundingClientRect().left}px`;
        band.style.width = `${Math.abs(distance(event))}px`;
        this.#canvas.append(band);
      }
    });
    on("pointerup", (event) => {
      const ends = [this.#valueAt(down), this.#valueAt(event)];
      const isSelection = !pansFrom && Math.abs(distance(event)) >= leastDrag && ends[0] !== ends[1];
      if (isSelection) this.#move(Math.min(...ends), Math.max(...ends));
      end();
    });
    on("pointercancel", end);
  }
}
