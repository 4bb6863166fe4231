// Keeps the page's address consistent with its figures' changes, through links, headings and Back.

import type { LiveFigure } from "./figure";
import { addressWith, readFragment, unescaped } from "./fragment";

const pauseMs = 100;

export class Address {
  readonly #figures: LiveFigure[];
  /**
   * Marks the history entries of one visit: those that the reader made by going to headings.
   * Moving between them keeps the scenario, though an older one holds only the earlier changes.
   */
  #visit: number | undefined;
  #pause: number | undefined;

  constructor(figures: LiveFigure[]) {
    this.#figures = figures;
  }

  /** Writes the changes of all figures into the address, and returns it. */
  share(): string {
    const changes = new Map(this.#figures.map((figure) => [figure.key, figure.shared]));
    const address = addressWith({ anchor: readFragment(location.hash).anchor, changes });
    this.#write(address);
    return address;
  }

  /** Shares once the changes pause. A new address costs the browser a third as much as a new result. */
  shareSoon(): void {
    clearTimeout(this.#pause);
    const entry = location.href;
    // If the reader has just gone to another address, that one must be followed and not overwritten.
    this.#pause = setTimeout(() => location.href === entry && this.share(), pauseMs);
  }

  /** Acts on the address as it now is. */
  follow(shouldScroll: boolean): void {
    const { anchor, changes } = readFragment(location.hash);
    const marked = markOfEntry();
    const isHeading = marked === undefined && anchor !== "" && changes.size === 0;
    if (this.#visit !== undefined && (isHeading || marked === this.#visit)) {
      this.share();
      return;
    }
    this.#visit = marked ?? Date.now();
    this.#write(location.href);
    for (const figure of this.#figures) figure.followLink(changes.get(figure.key) ?? {});
    if (!shouldScroll || changes.size === 0) return;
    const first = this.#figures.find(({ key }) => changes.has(key))?.element;
    if (anchor) document.getElementById(unescaped(anchor))?.scrollIntoView();
    else if (first && first.getBoundingClientRect().top > innerHeight / 2) first.scrollIntoView();
  }

  #write(address: string): void {
    if (address === location.href && markOfEntry() === this.#visit) return;
    try {
      history.replaceState({ ...(history.state as object | null), visit: this.#visit }, "", address);
    } catch {
      // A sandboxed frame forbids it, and Safari when it is done often. The link can still be copied.
    }
  }
}

function markOfEntry(): number | undefined {
  return (history.state as { visit?: number } | null)?.visit;
}
