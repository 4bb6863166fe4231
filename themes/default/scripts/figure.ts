// Makes the figures of a page interactive. Without it, everything but their charts is still readable.

import { blocksInView, enhanceFigure, replaceBlocks, replaceBody } from "./figure/body";
import { all } from "./figure/dom";
import { enablePrinting } from "./figure/print";
import { allCharts } from "./figure/queue";

/** A page of more charts than this sizes the rest in later tasks. */
const sizedAtOnce = 48;

declare global {
  interface Window {
    /** What the live bundle needs of this one. */
    shardbookFigure?: { replaceBody: typeof replaceBody; replaceBlocks: typeof replaceBlocks; blocksInView: typeof blocksInView };
  }
}

function start(): void {
  all(document, ".sb-figure").forEach(enhanceFigure);
  // Before the reader's place is restored, or a link is followed.
  for (const chart of allCharts().filter((one) => one.isNear(Infinity)).slice(0, sizedAtOnce)) chart.size();
  enablePrinting();
}

window.shardbookFigure = { replaceBody, replaceBlocks, blocksInView };
// The drawings, which share this bundle, must have registered first.
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
else queueMicrotask(start);
