// A sketch has no element for each mark, so drawings find what is under the pointer themselves.

import type { ElementEvent, EChartsOption } from "echarts";
import type { Context } from "../../figure/drawing";

/** The tooltip option of a drawing that calls showTip. */
export const manualTooltip: EChartsOption["tooltip"] = { trigger: "item", triggerOn: "none" };

export interface Point {
  x: number;
  y: number;
}

/** Calls `move` as the pointer moves, with nothing once it leaves, and `click` for a click or tap that was no drag. */
export function followPointer(context: Context, move: (at?: Point) => void, click: (at: Point) => void): void {
  const surface = context.chart.getZr();
  const handlers = {
    mousemove: ({ offsetX: x, offsetY: y, event }: ElementEvent) => move((event as MouseEvent).buttons ? undefined : { x, y }),
    globalout: () => move(),
    mousewheel: () => move(), // what was under the pointer is about to move
    click: ({ offsetX: x, offsetY: y }: ElementEvent) => click({ x, y }),
  };
  for (const [name, handler] of Object.entries(handlers)) {
    surface.on(name, handler);
    context.onCleanup(() => surface.off(name, handler));
  }
}

/** Shows a tooltip beside a point, or under it from `top` down. With nothing to show, hides it. */
export function showTip(context: Context, at?: Point, content?: HTMLElement, top?: number): void {
  if (!at || !content) {
    context.chart.dispatchAction({ type: "hideTip" });
    return;
  }
  const under = () => [Math.max(Math.min(at.x - content.offsetWidth / 2, context.width - content.offsetWidth), 0), top];
  context.chart.dispatchAction({ type: "showTip", ...at, tooltip: { formatter: () => content, ...(top && { position: under }) } });
}
