// The page's inline values. This asks the engine to write them again, and marks those that are out of date.

import { all } from "../figure/dom";
import { ask } from "./engine";
import { type LiveFigure, outcomesOf } from "./figure";

interface Value {
  element: HTMLElement;
  ids: string[];
  built: string;
  /** The engine failed to write it for the results now shown. */
  failed?: boolean;
}

export class Prose {
  readonly #figures: LiveFigure[];
  readonly #values: Value[];
  readonly #copiers: (() => void)[];

  constructor(figures: LiveFigure[]) {
    this.#figures = figures;
    // Titles are written as plain text.
    for (const template of all<HTMLTemplateElement>(document, "template[data-for]")) {
      const shown = all(document, template.dataset.for ?? "").find((plain) => !plain.firstElementChild && plain.textContent === template.content.textContent);
      shown?.replaceChildren(template.content);
    }
    this.#values = all(document, ".sb-value[data-follows]").map((element) => ({
      element,
      ids: element.dataset.follows?.split(" ") ?? [],
      built: element.textContent ?? "",
    }));
    this.#copiers = [...new Set(this.#values.flatMap(({ element }) => element.closest("h1, h2, h3, h4, h5, h6") ?? []))].map(copierOf);
  }

  #sources({ ids }: Value): LiveFigure[] {
    return this.#figures.filter(({ key }) => ids.includes(key));
  }

  /** Brings up to date the values that cite a figure. Values from an unchanged figure do not need the engine. */
  async update(figure: LiveFigure): Promise<void> {
    const citing = this.#values.filter(({ ids }) => ids.includes(figure.key));
    const changed = citing.filter((value) => this.#sources(value).some(({ outcome }) => outcome));
    const cites = changed.map(({ element: { dataset } }) => ({ text: dataset.cite ?? "", built: dataset.built }));
    const outcomes = outcomesOf(changed.flatMap((value) => this.#sources(value)));
    const answer = cites.length > 0 ? await ask({ cites, outcomes }, async () => []).catch(() => undefined) : undefined;
    for (const value of citing) {
      const text = changed.includes(value) ? answer?.cited?.[changed.indexOf(value)] : value.built;
      value.failed = text === undefined;
      if (text !== undefined) value.element.textContent = text;
    }
    for (const copy of this.#copiers) copy();
  }

  mark(): void {
    for (const value of this.#values) {
      const sources = this.#sources(value);
      const isStale = value.failed === true || sources.some((source) => source.isStale);
      value.element.toggleAttribute("data-stale", isStale);
      value.element.toggleAttribute("data-waiting", sources.some((source) => source.isSlow));
      if (isStale) value.element.title = "Out of date: this value could not be recomputed";
      else value.element.removeAttribute("title");
    }
  }
}

/** Gives a function that copies a heading's text to its links in the navigation, and to the tab's title. */
function copierOf(heading: Element): () => void {
  const text = () => heading.textContent?.replace(/\s+/g, " ").trim() ?? "";
  const built = text();
  const links = all<HTMLAnchorElement>(document, "nav a").filter((link) => link.textContent?.trim() === built && link.pathname === location.pathname);
  const afterTitle = document.title.startsWith(built) ? document.title.slice(built.length) : undefined;
  return () => {
    for (const link of links) link.textContent = text();
    if (afterTitle !== undefined) document.title = text() + afterTitle;
  };
}
