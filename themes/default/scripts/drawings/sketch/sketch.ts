// ECharts slows down at a few thousand elements. A Sketch joins all boxes of one colour into one
// path, so that tens of thousands cost a few dozen, on canvas and in SVG alike.

import type { CustomSeriesOption, CustomSeriesRenderItemReturn } from "echarts";
import type { Palette } from "../../figure/palette";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface PathStyle {
  fill?: string;
  stroke?: string;
  lineWidth?: number;
  opacity?: number;
}

interface TextStyle {
  size: number;
  weight?: number;
  align?: "left" | "center" | "right";
}

/** A coordinate as a path holds it. */
export const px = (value: number): number => Math.round(value * 100) / 100;

export class Sketch {
  private readonly elements: object[] = [];
  private readonly fills = new Map<string, string[]>();
  private readonly texts: object[] = [];

  constructor(private readonly palette: Palette) {}

  /** Boxes must not overlap those of another colour, unless `flush` comes between them. */
  box(fill: string, { x, y, width, height }: Box, radius = 0): void {
    let outlines = this.fills.get(fill);
    if (!outlines) this.fills.set(fill, (outlines = []));
    const r = px(Math.min(radius, width / 2, height / 2));
    const [w, h] = [px(width - 2 * r), px(height - 2 * r)];
    outlines.push(
      r > 0
        ? `M${px(x + r)} ${px(y)}h${w}q${r} 0 ${r} ${r}v${h}q0 ${r} ${-r} ${r}h${-w}q${-r} 0 ${-r} ${-r}v${-h}q0 ${-r} ${r} ${-r}z`
        : `M${px(x)} ${px(y)}h${w}v${h}h${-w}z`,
    );
  }

  /** Puts what follows on top of the boxes so far. */
  flush(): void {
    for (const [fill, outlines] of this.fills) this.elements.push({ type: "path", shape: { pathData: outlines.join("") }, style: { fill } });
    this.fills.clear();
  }

  path(pathData: string, style: PathStyle): void {
    this.flush();
    if (pathData) this.elements.push({ type: "path", shape: { pathData }, style: { fill: "none", lineJoin: "round", ...style } });
  }

  /** Fades the layers below, so that what follows stands out. */
  veil({ x, y, width, height }: Box): void {
    this.path(`M${x} ${y}h${width}v${height}h${-width}z`, { fill: this.palette.background, opacity: 0.78 });
  }

  /** Text lies above all shapes, centred on `y`. */
  text(text: string, x: number, y: number, fill: string, { size, weight = 500, align = "center" }: TextStyle): void {
    const font = { fontSize: size, fontWeight: weight, fontFamily: this.palette.font };
    this.texts.push({ type: "text", style: { text, x, y, fill, align, verticalAlign: "middle", ...font } });
  }

  /** A series in pixels. Set again under the same id, it replaces the last. Higher levels repaint on their own. */
  series(id: string, zlevel = 0): CustomSeriesOption {
    this.flush();
    // ECharts asks again whenever any other series changes. If the group has no children, ECharts keeps the previous ones.
    const answers = [{ children: [...this.elements, ...this.texts], $mergeChildren: false }];
    const renderItem = () => ({ type: "group", emphasisDisabled: true, ...answers.pop() }) as CustomSeriesRenderItemReturn;
    return { id, type: "custom", coordinateSystem: "none", silent: true, zlevel, data: [0], renderItem };
  }
}
