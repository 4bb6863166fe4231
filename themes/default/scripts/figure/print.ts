// On paper every fold is open and every chart is a vector picture, whether or not it was ever
// on screen. By then the page has turned light.

import { allCharts } from "./chart";
import { all } from "./dom";

/** Pictures are drawn this wide and shrink to the paper, which suits their text to the page's. */
const paperWidth = 820;
const halfWidth = 400;
/** How long the page has to itself before charts further down are fetched. */
const settleMs = 1000;

export function enablePrinting(): void {
  addEventListener("beforeprint", prepareForPaper);
  // Printing cannot wait for the network, so what it would need is fetched ahead.
  setTimeout(() => void fetchCharts(), settleMs);
}

async function fetchCharts(): Promise<void> {
  // A chart that cannot be fetched says so itself, when it comes into view.
  for (const chart of allCharts()) await chart.prepare().catch(() => undefined);
}

function prepareForPaper(): void {
  const closed = all<HTMLDetailsElement>(document, ".sb-body details[data-key]:not([open])");
  for (const fold of closed) fold.open = true;
  const pictures: Element[] = [];
  for (const chart of allCharts()) {
    try {
      const picture = chart.still(chart.element.closest(".sb-pair") ? halfWidth : paperWidth);
      picture.classList.add("sb-still");
      chart.element.append(picture);
      pictures.push(picture);
    } catch (error) {
      console.error(error);
    }
  }
  const restore = () => {
    for (const fold of closed) fold.open = false;
    for (const picture of pictures) picture.remove();
  };
  addEventListener("afterprint", restore, { once: true });
}
