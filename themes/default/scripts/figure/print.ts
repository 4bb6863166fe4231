// On paper every fold but "Read as" is open, and every chart is a vector picture, whether or not it was ever
// on screen. By then the page has turned light.

import { all } from "./dom";
import { allCharts } from "./queue";

/** Pictures are drawn this wide and scaled down to the paper, so that their text has about the size of the page's text. */
const paperWidth = 820;
const halfWidth = 400;

export function enablePrinting(): void {
  addEventListener("beforeprint", prepareForPaper);
  // Printing cannot wait for the network, and a headless browser prints as soon as the page has
  // loaded, so what charts need is fetched now. One that fails says so when it comes into view.
  void Promise.allSettled(allCharts().map((chart) => chart.prepare()));
}

function prepareForPaper(): void {
  const closed = all<HTMLDetailsElement>(document, ".sb-body details[data-key]:not([open], [data-name=reading])");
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
