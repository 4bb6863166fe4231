// The shapes that tell series apart without colour. There are seven, against eight hues, so the
// first 56 slots all differ. Each is a path within the square from -5 to 5.

/** The corners of each shape but the circle, as x and y in turn. */
export const corners = {
  square: [-4.4, -4.4, 4.4, -4.4, 4.4, 4.4, -4.4, 4.4],
  triangle: [0, -5, 5, 5, -5, 5],
  diamond: [0, -5, 5, 0, 0, 5, -5, 0],
  wedge: [0, 5, -5, -5, 5, -5],
  plus: [-1.8, -5, 1.8, -5, 1.8, -1.8, 5, -1.8, 5, 1.8, 1.8, 1.8, 1.8, 5, -1.8, 5, -1.8, 1.8, -5, 1.8, -5, -1.8, -1.8, -1.8],
  cross: [-2.7, -5, 0, -2.3, 2.7, -5, 5, -2.7, 2.3, 0, 5, 2.7, 2.7, 5, 0, 2.3, -2.7, 5, -5, 2.7, -2.3, 0, -5, -2.7],
};

export type Shape = "circle" | keyof typeof corners;

export const shapes = {
  circle: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z",
  ...Object.fromEntries(Object.entries(corners).map(([name, numbers]) => [name, `M${numbers.join(" ")}z`])),
} as Record<Shape, string>;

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
