// Brings the figures of a page to life. Without it they still read, all but their charts.

import { enhanceFigure, replaceBody } from "./figure/body";
import { all } from "./figure/dom";
import { enablePrinting } from "./figure/print";

declare global {
  interface Window {
    /** What the live bundle needs of this one. */
    shardbookFigure?: { replaceBody: typeof replaceBody };
  }
}

function start(): void {
  all(document, ".sb-figure").forEach(enhanceFigure);
  enablePrinting();
}

window.shardbookFigure = { replaceBody };
// The drawings, which share this bundle, register before any chart is drawn: that takes a later task.
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
else start();
