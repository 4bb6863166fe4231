// Zooms and pans over the floor, which is how 131,072 GPUs and one of them fit in the same chart.

import type { Context } from "../../figure/drawing";
import type { Point } from "../sketch/pointer";
import type { Box } from "../sketch/sketch";
import { type Floor, largestCell } from "./floor";

/** The side of a cell in pixels, and the point of the floor in the middle of the chart. */
interface Pose extends Point {
  cell: number;
}

/** From this side on, a cell shows all that there is to know. */
export const detailedCell = 34;

export class Camera {
  readonly screen: Box;
  private readonly whole: number;
  private pose: Pose;

  constructor(
    readonly floor: Floor,
    private readonly context: Context,
  ) {
    this.whole = floor.fit(context.width);
    this.screen = { x: 0, y: 0, width: context.width, height: Math.ceil(floor.height * this.whole) };
    this.pose = { cell: this.whole, x: context.width / this.whole / 2, y: floor.height / 2 };
    const kept = context.state.camera as { key: string; pose: Pose } | undefined;
    if (kept?.key === this.key) this.pose = kept.pose;
  }

  /** The position and zoom are kept after a redraw only if the floor is unchanged. */
  private get key(): string {
    return [this.floor.data.nodes, this.floor.data.gpusPerNode, this.floor.perRow, this.floor.across, this.screen.width].join();
  }

  get cell(): number {
    return this.pose.cell;
  }

  get canZoom(): boolean {
    return this.whole < detailedCell;
  }

  get zoomed(): boolean {
    return this.cell > this.whole;
  }

  /** The part of the floor in view. */
  get view(): Box {
    return { ...this.toFloor({ x: 0, y: 0 }), width: this.screen.width / this.cell, height: this.screen.height / this.cell };
  }

  toScreen({ x, y, width, height }: Box): Box {
    const { pose, screen, cell } = this;
    return { x: (x - pose.x) * cell + screen.width / 2, y: (y - pose.y) * cell + screen.height / 2, width: width * cell, height: height * cell };
  }

  toFloor({ x, y }: Point): Point {
    const { pose, screen, cell } = this;
    return { x: pose.x + (x - screen.width / 2) / cell, y: pose.y + (y - screen.height / 2) / cell };
  }

  /** Keeps the floor under `about` where it is. */
  zoom(factor: number, about: Point = { x: this.screen.width / 2, y: this.screen.height / 2 }): void {
    const anchor = this.toFloor(about);
    const cell = Math.min(Math.max(this.cell * factor, this.whole), largestCell);
    const share = this.cell / cell;
    this.move({ cell, x: anchor.x + (this.pose.x - anchor.x) * share, y: anchor.y + (this.pose.y - anchor.y) * share });
  }

  pan(right: number, down: number): void {
    this.move({ cell: this.cell, x: this.pose.x - right / this.cell, y: this.pose.y - down / this.cell });
  }

  centreOn({ x, y }: Point): void {
    this.move({ cell: this.cell, x, y });
  }

  private move({ cell, x, y }: Pose): void {
    // A floor narrower than the chart keeps to the left.
    const inside = (middle: number, length: number, pixels: number) => {
      const half = pixels / cell / 2;
      return Math.max(Math.min(middle, length - half), half);
    };
    this.pose = { cell, x: inside(x, this.floor.width, this.screen.width), y: inside(y, this.floor.height, this.screen.height) };
    this.context.state.camera = { key: this.key, pose: this.pose };
  }
}

/** Ctrl and the wheel, or a pinch, zoom; a drag pans. The plain wheel is left to scroll the page. */
export function steer(camera: Camera, context: Context, moved: () => void): void {
  const surface = context.chart.getDom();
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true, passive: false };
  context.onCleanup(() => listening.abort());
  const place = ({ clientX, clientY }: MouseEvent): Point => {
    const { left, top } = surface.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };

  surface.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    camera.zoom(2 ** -Math.min(Math.max(event.deltaY / 100, -0.5), 0.5), place(event));
    moved();
  }, options);

  const pressed = new Map<number, Point>();
  surface.addEventListener("pointerdown", (event) => pressed.set(event.pointerId, place(event)), options);
  for (const name of ["pointerup", "pointercancel"] as const) {
    window.addEventListener(name, ({ pointerId }) => pressed.delete(pointerId), options);
  }
  window.addEventListener("pointermove", (event) => {
    const from = pressed.get(event.pointerId);
    if (!from) return;
    const to = place(event);
    pressed.set(event.pointerId, to);
    const other = [...pressed.values()].find((point) => point !== to);
    const reach = (point: Point) => (other ? Math.max(Math.hypot(point.x - other.x, point.y - other.y), 1) : 1);
    if (other) camera.zoom(reach(to) / reach(from), other);
    else camera.pan(to.x - from.x, to.y - from.y);
    if (other || camera.zoomed) moved();
  }, options);
}
