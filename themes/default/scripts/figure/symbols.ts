// The shapes that tell series apart without colour. There are seven, against eight hues, so the
// first 56 slots all differ. Each is a path within the square from -5 to 5.

export const shapes = {
  circle: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z",
  square: "M-4.4-4.4h8.8v8.8h-8.8z",
  triangle: "M0-5 5 5H-5z",
  diamond: "M0-5 5 0 0 5-5 0z",
  wedge: "M0 5 5-5H-5z",
  plus: "M-1.8-5h3.6v3.2H5v3.6H1.8V5h-3.6V1.8H-5v-3.6h3.2z",
  cross: "M-2.7-5 0-2.3 2.7-5 5-2.7 2.3 0 5 2.7 2.7 5 0 2.3-2.7 5-5 2.7-2.3 0-5-2.7z",
};

export type Shape = keyof typeof shapes;

const order = Object.keys(shapes) as Shape[];

/** The shape of a palette slot, from 1. */
export function shapeOf(slot: number): Shape {
  return order[(slot - 1) % order.length] ?? "circle";
}

/** A shape as the `symbol` of an ECharts series. */
export function symbolOf(shape: Shape): string {
  return shape === "circle" ? shape : `path://${shapes[shape]}`;
}

const boxes: Record<Shape, number> = { circle: 1, square: 0.89, triangle: 1.2, diamond: 1.25, wedge: 1.2, plus: 1.15, cross: 1.08 };

/** How much wider than a circle a shape is drawn, so as to cover about the same area. */
export function boxOf(shape: Shape): number {
  return boxes[shape];
}
