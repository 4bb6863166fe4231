// A click on or near a point that has a link opens it in a new tab.

import { html } from "../../figure/dom";
import type { Context } from "../../figure/drawing";
import { followPointer, type Point } from "../sketch/pointer";

export interface Linked extends Point {
  link: string | undefined;
}

/** How near the pointer must be, in pixels. */
const reach = 12;

/** The data may come from a frozen report, so it is checked here too. */
function webAddress(link = ""): HTMLAnchorElement | undefined {
  return /^https?:\/\//i.test(link) ? html("a", { href: link }) : undefined;
}

/** A tooltip's line that says where a click leads. */
export function linkHint(link?: string): string {
  const host = webAddress(link)?.host;
  return host ? `Click the mark to open it on ${host}` : "";
}

/** `points` includes those without a link, so that a click on one does not open its neighbour's. */
export function followLinks(context: Context, points: Linked[]): void {
  const linkAt = (at?: Point) => {
    let [link, least]: [string | undefined, number] = [undefined, reach];
    for (const point of at ? points : []) {
      const distance = Math.hypot(point.x - (at?.x ?? 0), point.y - (at?.y ?? 0));
      if (distance < least) [link, least] = [point.link, distance];
    }
    return webAddress(link)?.href;
  };
  const host = context.chart.getDom();
  context.onCleanup(() => host.classList.remove("sb-on-link"));
  followPointer(
    context,
    (at) => host.classList.toggle("sb-on-link", linkAt(at) !== undefined),
    (at) => {
      const link = linkAt(at);
      if (link) open(link, "_blank", "noopener,noreferrer");
    },
  );
}
