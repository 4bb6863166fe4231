// The legend is HTML above the chart, so it wraps, never covers data and works by keyboard.

import { html, svg } from "./dom";
import { type Shape, shapes } from "./symbols";

export interface LegendItem {
  label: string;
  /** Without a colour the item is a remark, with no swatch. */
  color?: string;
  /** The swatch is a filled box, unless it has a line, a shape or both. */
  line?: { width: number; dash?: number[] };
  shape?: Shape;
  /** The colour of the box's edge. */
  outline?: string;
  /** Draws the shape as a ring. */
  hollow?: boolean;
  /** Lets the reader turn the item off, and highlight the series of this name by pointing at it. */
  toggle?: boolean;
}

export interface LegendActions {
  /** With `alone`, all other items are turned off. */
  toggle(label: string, alone: boolean): void;
  point(label: string, pointing: boolean): void;
}

export function swatchWidth(item: LegendItem): number {
  if (!item.color) return 0;
  return item.line ? 22 : 12;
}

export function swatch(item: LegendItem): SVGSVGElement {
  const width = swatchWidth(item);
  const picture = svg("svg", { width, height: 12, viewBox: `${-width / 2} -6 ${width} 12`, "aria-hidden": "true" });
  if (item.line) {
    const stroke = { stroke: item.color, "stroke-width": item.line.width, "stroke-dasharray": item.line.dash?.join(" ") };
    picture.append(svg("path", { d: "M-11 0H11", ...stroke }));
  }
  if (item.shape) {
    const paint = item.hollow ? { fill: "none", stroke: item.color } : { fill: item.color };
    picture.append(svg("path", { d: shapes[item.shape], ...paint, transform: item.line && "scale(.8)" }));
  } else if (!item.line) {
    picture.append(svg("rect", { x: -5.5, y: -5.5, width: 11, height: 11, rx: 2, fill: item.color, stroke: item.outline }));
  }
  return picture;
}

export function legendEntry(item: LegendItem, hidden: ReadonlySet<string>, actions: LegendActions): HTMLElement {
  const content = [...(item.color ? [swatch(item)] : []), html("span", {}, item.label)];
  if (!item.toggle) return html("span", { class: item.color ? undefined : "sb-remark" }, ...content);
  const button = html(
    "button",
    { type: "button", "aria-pressed": String(!hidden.has(item.label)), title: "Click to hide or show, double-click to show alone" },
    ...content,
  );
  button.addEventListener("click", ({ detail }) => actions.toggle(item.label, detail === 2));
  button.addEventListener("pointerenter", ({ pointerType }) => actions.point(item.label, pointerType === "mouse"));
  button.addEventListener("pointerleave", () => actions.point(item.label, false));
  return button;
}
