// Makes the controls of a page's figures work. It runs before the figure bundle, and so sees each
// body as it was built. The engine loads only when a reader reaches for a control or follows a link.

import { all } from "./figure/dom";
import { Address } from "./live/address";
import { Banner } from "./live/banner";
import { watchProgress } from "./live/engine";
import { LiveFigure, type Page } from "./live/figure";
import { Prose } from "./live/prose";

const figures: LiveFigure[] = [];
const address = new Address(figures);
const prose = new Prose(figures);
const banner = new Banner(figures);
const waiting = new Set<LiveFigure>();
let isComputing = false;

const page: Page = {
  figures,
  schedule(figure) {
    waiting.add(figure);
    void computeAll();
  },
  share: () => address.share(),
  shareSoon: () => address.shareSoon(),
  cite: (figure) => prose.update(figure),
  showState() {
    for (const figure of figures) figure.showState();
    prose.mark();
    banner.show();
  },
};

/** Computes one figure at a time, from the top, so that each comes after those that it follows. */
async function computeAll(): Promise<void> {
  if (isComputing) return;
  isComputing = true;
  const next = () => figures.find((figure) => waiting.delete(figure));
  for (let figure = next(); figure; figure = next()) await figure.compute().catch(reportError);
  isComputing = false;
}

for (const script of all(document, ".sb-controls > script")) {
  const element = script.closest<HTMLElement>(".sb-figure");
  if (element) figures.push(new LiveFigure(script, element, page));
}
watchProgress((progress) => banner.showProgress(progress));
addEventListener("hashchange", () => address.follow(true));
addEventListener("DOMContentLoaded", () => address.follow(scrollY === 0));
