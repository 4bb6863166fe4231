// Shapes that code traces, for drawings with so many marks that one element or one piece of SVG text for each is too slow.

/**
 * Gives a function that makes elements of a custom series. `trace` draws the outline of one of them.
 * The name must be unique, since ECharts knows the shape by it.
 */
export function tracedShape<Marks>(name: string, trace: (path: CanvasPath, marks: Marks) => void): (marks: Marks, style: object) => object {
  const buildPath = (path: CanvasPath, shape: { held: { marks: Marks } }) => trace(path, shape.held.marks);
  return (marks, style) => {
    const graphic = window.echarts?.graphic;
    if (graphic && !graphic.getShapeClass(name)) graphic.registerShape(name, graphic.extendShape({ type: name, shape: {}, buildPath: buildPath as never }));
    // One level down, since ECharts would copy a list in the shape itself.
    return { type: name, shape: { held: { marks } }, style };
  };
}
