// Makes the controls of a page's figures work. It runs before the figure bundle, and so sees each
// body as it was built. The engine loads only when a reader reaches for a control or follows a link.

import { all } from "./figure/dom";
import { LiveFigure, type Page } from "./live/figure";
import { addressWith, type Fragment, readFragment, unescaped } from "./live/fragment";

const waiting = new Set<LiveFigure>();
let isComputing = false;

const page: Page = {
  figures: [],
  schedule(figure) {
    waiting.add(figure);
    void computeAll();
  },
  share() {
    const changes = new Map(page.figures.map((figure) => [figure.key, figure.shared]));
    const address = addressWith({ anchor: readFragment(location.hash).anchor, changes });
    try {
      if (address !== location.href) history.replaceState(history.state, "", address);
    } catch {
      // A sandboxed frame forbids it, and Safari when it is done often. The link can still be copied.
    }
    return address;
  },
};

/** Computes one figure at a time, from the top, so that each comes after those that it follows. */
async function computeAll(): Promise<void> {
  if (isComputing) return;
  isComputing = true;
  const next = () => page.figures.find((figure) => waiting.delete(figure));
  for (let figure = next(); figure; figure = next()) await figure.compute().catch(reportError);
  isComputing = false;
}

function follow({ anchor, changes }: Fragment, shouldScroll: boolean): void {
  if (anchor && changes.size === 0) {
    page.share(); // going to a heading keeps the scenario
    return;
  }
  for (const figure of page.figures) figure.followLink(changes.get(figure.key) ?? {});
  if (!shouldScroll) return;
  const first = page.figures.find(({ key }) => changes.has(key))?.element;
  if (anchor) document.getElementById(unescaped(anchor))?.scrollIntoView();
  else if (first && first.getBoundingClientRect().top > innerHeight / 2) first.scrollIntoView();
}

for (const script of all(document, ".sb-controls > script")) {
  const element = script.closest<HTMLElement>(".sb-figure");
  if (element) page.figures.push(new LiveFigure(script, element, page));
}
addEventListener("hashchange", () => follow(readFragment(location.hash), true));
addEventListener("DOMContentLoaded", () => follow(readFragment(location.hash), scrollY === 0));
