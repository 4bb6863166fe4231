// A cluster, node by node. Pointing at a GPU, or choosing one, lights up its groups.

import type { CustomSeriesOption } from "echarts";
import { html, one } from "../figure/dom";
import { type Context, registerDrawing } from "../figure/drawing";
import { Camera, steer } from "./cluster/camera";
import { Coloring } from "./cluster/colors";
import { planFloor } from "./cluster/floor";
import { colorChooser, findRank, listGroups, listNoGroups, rankFinder, rankTip, zoomButtons } from "./cluster/panel";
import { axisNamed, type ClusterData, sharedAxes } from "./cluster/ranks";
import { drawDomains, drawGroups, drawNodes, labelledCell, separateCell } from "./cluster/scene";
import { followPointer, manualTooltip, type Point, showTip } from "./sketch/pointer";
import { Sketch } from "./sketch/sketch";

registerDrawing<ClusterData>("cluster", (data, context) => {
  const view = new ClusterView(data, context);
  if (!context.still) view.showControls();
  if (context.sizing) return {};
  if (!context.still) view.listen();
  return { series: [view.nodes(), view.groups()], tooltip: manualTooltip };
});

class ClusterView {
  private readonly camera: Camera;
  private readonly coloring: Coloring;
  private finder: HTMLInputElement | undefined;
  private pointed: number | undefined;
  private frame = 0;

  constructor(
    private readonly data: ClusterData,
    private readonly context: Context,
  ) {
    this.camera = new Camera(planFloor(data, context.width), context);
    const name = context.state.colorBy ?? data.colorBy;
    this.coloring = new Coloring(data, sharedAxes(data).find((axis) => axis.name === name) ?? axisNamed(data, "dp"), context.palette);
    context.setHeight(this.camera.screen.height);
    const thinned = this.camera.cell < separateCell && data.gpusPerNode > 1;
    context.legend([...this.coloring.legend(), ...(thinned ? [{ label: "Until you zoom in, one GPU stands for its node" }] : [])]);
  }

  /** The GPU under the pointer, or else the one that the reader typed or chose. */
  private get lit(): number | undefined {
    const { rank, sought } = this.context.state;
    if (this.pointed !== undefined) return this.pointed;
    if (typeof sought === "string" && sought) return findRank(this.data, sought);
    return typeof rank === "number" && rank < this.data.nodes * this.data.gpusPerNode ? rank : undefined;
  }

  nodes() {
    const sketch = new Sketch(this.context.palette);
    drawNodes(sketch, this.camera, this.coloring, this.context.palette);
    drawDomains(sketch, this.camera, this.context.palette);
    return sketch.series("nodes");
  }

  groups() {
    const sketch = new Sketch(this.context.palette);
    if (this.lit !== undefined) drawGroups(sketch, this.camera, this.lit, this.context.palette);
    return sketch.series("highlight", 1);
  }

  showControls(): void {
    const { context, camera, data } = this;
    const shared = sharedAxes(data);
    const axes = data.axes.filter((axis) => axis.name === "dp" || shared.includes(axis));
    const host = context.patch("above", ...(axes.length > 1 ? [colorChooser(axes)] : []), rankFinder(data), ...(camera.canZoom ? [zoomButtons()] : []));
    const replaced = new AbortController();
    context.onCleanup(() => replaced.abort());
    for (const type of ["click", "change", "input"]) host.addEventListener(type, (event) => this.useControl(event), { capture: true, signal: replaced.signal });
    const chooser = host.querySelector("select");
    if (chooser && chooser.value !== this.coloring.axis.name) chooser.value = this.coloring.axis.name;
    this.finder = one<HTMLInputElement>(host, "input");
    this.showSought();
    this.list();
  }

  listen(): void {
    const { context, camera } = this;
    context.onCleanup(() => cancelAnimationFrame(this.frame));
    if (camera.canZoom) steer(camera, context, () => this.moved());

    const rankAt = (at?: Point) => at && camera.floor.rankAt(camera.toFloor(at));
    followPointer(
      context,
      (at) => {
        const rank = rankAt(at);
        const named = rank !== undefined && camera.cell < labelledCell;
        showTip(context, at, named ? rankTip(this.data, rank, context.palette) : undefined);
        if (rank === this.pointed) return;
        this.pointed = rank;
        this.relight();
      },
      (at) => this.choose(rankAt(at) === context.state.rank ? undefined : rankAt(at)),
    );
  }

  private useControl({ target, type }: Event): void {
    if (target instanceof HTMLButtonElement && type === "click") {
      this.zoom(Number(target.value));
    } else if (target instanceof HTMLSelectElement && type === "change") {
      this.context.state.colorBy = target.value;
      this.context.redraw();
    } else if (target instanceof HTMLInputElement && type === "input") {
      this.choose(undefined, target.value);
      this.zoom(1);
    }
  }

  /** Writing the same text again would move the cursor. */
  private showSought(): void {
    const sought = String(this.context.state.sought ?? "");
    if (this.finder && this.finder.value !== sought) this.finder.value = sought;
  }

  private choose(rank?: number, sought = ""): void {
    Object.assign(this.context.state, { rank, sought });
    this.showSought();
    this.pointed = undefined;
    this.relight();
  }

  /** Zooms on the chosen GPU, if there is one. */
  private zoom(factor: number): void {
    this.camera.zoom(factor);
    if (this.lit !== undefined) this.camera.centreOn(this.camera.floor.gpu(this.lit));
    this.moved();
  }

  private moved(): void {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.show(() => [this.nodes(), this.groups()]));
    this.list();
  }

  private relight(): void {
    this.show(() => [this.groups()]);
    this.list();
  }

  /** The keyboard can reach the controls of a chart that is only sized so far. */
  private show(series: () => CustomSeriesOption[]): void {
    if (this.context.sizing) this.context.redraw();
    else this.context.chart.setOption({ series: series() });
  }

  /** Rank 0 serves as the example while no GPU is lit, and none is sought. */
  private list(): void {
    const { context, data, lit } = this;
    const sought = lit === undefined ? String(context.state.sought ?? "").trim() : "";
    this.finder?.setAttribute("aria-invalid", String(sought !== ""));
    const lines = sought ? listNoGroups(data, sought, context.palette) : listGroups(data, lit ?? 0, context.palette);
    context.patch("below", html("div", { class: "sb-groups" }, ...lines));
    if (!context.sizing) context.chart.getDom().style.touchAction = this.camera.zoomed ? "none" : "pan-y";
  }
}
