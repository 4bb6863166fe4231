// After a reload, puts the text that was in view back where it was. The browser goes by the
// distance from the top, which is wrong until figures have their size, or once text is added above.

import { readingLine, remembered } from "../shared/place";

/** A block of the article that was in view. */
interface Landmark {
  name: string;
  index: number;
  top: number;
}

interface Place {
  landmarks: Landmark[];
  /** The folds that were open. */
  open: string[];
}

const blocks = () => [...document.querySelectorAll<HTMLElement>("article > *")];

/** The folds of the text and of figures' controls, each named by its summary and its place among those alike. */
function folds(): [string, HTMLDetailsElement][] {
  const all = [...document.querySelectorAll<HTMLDetailsElement>("article details:not(.sb-body *, .sb-menu)")];
  const summaries = all.map((fold) => fold.querySelector("summary")?.textContent ?? "");
  return all.map((fold, i) => [`${summaries[i]} ${summaries.slice(0, i).filter((other) => other === summaries[i]).length}`, fold]);
}

/** Uses only the letters of a block, since live values can change and math is rendered later. */
function nameOf(block: HTMLElement): string {
  if (block.matches(".sb-figure")) return `figure ${block.dataset.id ?? block.dataset.engine}`;
  const plain = [...block.childNodes].filter((node) => !(node instanceof Element && node.matches(".math, .sb-value")));
  return block.tagName + plain.map((node) => node.textContent).join("").slice(0, 80);
}

/** Blocks that start in view come first: one that starts above may grow. */
function currentPlace(): Place {
  const line = readingLine() - 2;
  const inView = blocks().flatMap((block, index) => {
    const { top, bottom } = block.getBoundingClientRect();
    return scrollY > 0 && bottom > line && top < innerHeight ? [{ name: nameOf(block), index, top }] : [];
  });
  return {
    landmarks: inView.sort((a, b) => Number(a.top < line) - Number(b.top < line)),
    open: folds().flatMap(([name, { open }]) => (open ? [name] : [])),
  };
}

/** Returns whether any of the landmarks still exists. */
function restore(landmarks: Landmark[]): boolean {
  const named = blocks().map((block, index) => ({ block, index, name: nameOf(block) }));
  for (const { name, index, top } of landmarks) {
    const [nearest] = named.filter((one) => one.name === name).sort((a, b) => Math.abs(a.index - index) - Math.abs(b.index - index));
    if (!nearest) continue;
    scrollBy({ top: nearest.block.getBoundingClientRect().top - top, behavior: "instant" });
    return true;
  }
  return false;
}

export function keepPlaceOverReloads(): void {
  const place = remembered("place", currentPlace);
  if (!place) return;
  for (const [name, fold] of folds()) fold.open ||= place.open.includes(name);
  if (!restore(place.landmarks)) return;
  // Turn off the browser's own scroll restoration, which would override ours. It is needed again for Back within the
  // page.
  history.scrollRestoration = "manual";
  addEventListener("pageshow", () => setTimeout(() => (history.scrollRestoration = "auto")), { once: true });
  // The later scripts and the images change the page again. Stop adjusting once the reader scrolls.
  const waiting = new AbortController();
  const { signal } = waiting;
  for (const type of ["wheel", "touchstart", "keydown", "pointerdown"]) addEventListener(type, () => waiting.abort(), { signal, passive: true });
  for (const type of ["DOMContentLoaded", "load", "pageshow"]) addEventListener(type, () => restore(place.landmarks), { signal, once: true });
}
