// A chart as a complete picture with its legend, for printing and downloads.

import { html, one, svg } from "./dom";
import { type LegendItem, swatch, swatchWidth } from "./legend";
import { currentPalette, type Palette } from "./palette";
import { createChart, runDrawing, type Subject } from "./run";
import { fontSize, shorten, textWidth } from "./text";

const titleSize = 14;
const rowHeight = 20;
const margin = 16;
const pngScale = 2;

/** Draws a chart again as SVG, without changing the one on screen. */
export function drawStill(subject: Subject, width: number, title?: string): SVGSVGElement {
  const palette = currentPalette();
  const host = html("div");
  const chart = createChart(host, "svg", width, subject.height);
  const cleanups: (() => void)[] = [];
  try {
    const { height, legend } = runDrawing(subject, {
      chart,
      width,
      palette,
      still: true,
      patch: (_place, ...wanted) => html("div", {}, ...wanted),
      above: html("div"),
      below: html("div"),
      onCleanup: (undo) => cleanups.push(undo),
      redraw: () => undefined,
    });
    const head = svg("g", { "font-family": palette.font, "font-size": fontSize, fill: palette.text });
    if (title) head.append(svg("text", { y: titleSize, "font-size": titleSize, "font-weight": 600 }, shorten(title, width * 0.94, titleSize)));
    const shown = legend.filter((item) => !(item.toggle && subject.hidden.has(item.label)));
    const top = addLegend(head, shown, title ? rowHeight + 4 : 0, width, palette);
    // An inner svg clips, as the canvas does, what a zoomed drawing puts beyond its edges.
    const plot = svg("svg", { y: top, width, height, overflow: "hidden" }, ...one(host, "svg").cloneNode(true).childNodes);
    return svg("svg", { width, height: top + height, viewBox: `0 0 ${width} ${top + height}` }, head, plot);
  } finally {
    for (const undo of cleanups) undo();
    chart.dispose();
  }
}

/** Lays the items out in rows from `top`, and returns where they end. */
function addLegend(group: SVGElement, items: LegendItem[], top: number, width: number, palette: Palette): number {
  let [x, y] = [0, top];
  for (const item of items) {
    const indent = item.color ? swatchWidth(item) + 6 : 0;
    const label = shorten(item.label, width - indent);
    if (x > 0 && x + indent + textWidth(label) > width) [x, y] = [0, y + rowHeight];
    if (item.color) group.append(svg("g", { transform: `translate(${x} ${y + 4})` }, swatch(item)));
    group.append(svg("text", { x: x + indent, y: y + 14, fill: item.color ? undefined : palette.muted }, label));
    x += indent + textWidth(label) + 16;
  }
  return items.length > 0 ? y + rowHeight + 4 : top;
}

/** Adds a margin and the page's background colour, since a downloaded file has neither. */
export function asSvg(picture: SVGSVGElement): Blob {
  const [width, height] = [picture.width.baseVal.value + 2 * margin, picture.height.baseVal.value + 2 * margin];
  const file = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("rect", { width, height, fill: currentPalette().background }),
    svg("g", { transform: `translate(${margin} ${margin})` }, ...picture.childNodes),
  );
  // XML forbids most control characters, even escaped.
  const text = new XMLSerializer().serializeToString(file).replace(/[^\P{Cc}\t\n]/gu, "");
  return new Blob([text], { type: "image/svg+xml" });
}

export async function asPng(picture: SVGSVGElement): Promise<Blob> {
  const image = html("img", { src: URL.createObjectURL(asSvg(picture)) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = html("canvas", { width: image.width * pngScale, height: image.height * pngScale });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) => {
    canvas.toBlob((png) => (png ? resolve(png) : reject(new Error("it is too large for a PNG"))));
  });
}
