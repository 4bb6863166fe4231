// ECharts slows down at a few thousand elements. A Sketch joins all boxes of one colour into one
// path, so that tens of thousands cost a few dozen, on canvas and in SVG alike.

import type { CustomSeriesOption, CustomSeriesRenderItemReturn } from "echarts";
import type { Palette } from "../../figure/palette";
import { tracedShape } from "../../figure/shapes";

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

type RoundedBox = Box & { radius: number };

const boxesShape = tracedShape("sbBoxes", (path, boxes: RoundedBox[]) => {
  for (const { x, y, width, height, radius } of boxes) {
    if (radius <= 0) {
      path.rect(x, y, width, height);
      continue;
    }
    const [right, bottom] = [x + width, y + height];
    path.moveTo(x + radius, y);
    path.lineTo(right - radius, y);
    path.quadraticCurveTo(right, y, right, y + radius);
    path.lineTo(right, bottom - radius);
    path.quadraticCurveTo(right, bottom, right - radius, bottom);
    path.lineTo(x + radius, bottom);
    path.quadraticCurveTo(x, bottom, x, bottom - radius);
    path.lineTo(x, y + radius);
    path.quadraticCurveTo(x, y, x + radius, y);
    path.closePath();
  }
});

export class Sketch {
  private readonly elements: object[] = [];
  private readonly fills = new Map<string, RoundedBox[]>();
  private readonly texts: object[] = [];

  constructor(private readonly palette: Palette) {}

  /** Boxes must not overlap those of another colour, unless `flush` comes between them. */
  box(fill: string, { x, y, width, height }: Box, radius = 0): void {
    let boxes = this.fills.get(fill);
    if (!boxes) this.fills.set(fill, (boxes = []));
    boxes.push({ x, y, width, height, radius: Math.min(radius, width / 2, height / 2) });
  }

  /** Puts what follows on top of the boxes so far. */
  flush(): void {
    for (const [fill, boxes] of this.fills) this.elements.push(boxesShape(boxes, { fill }));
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
