// A figure's body holds its result. What the reader has chosen in it is kept apart from its
// elements, by the keys of its blocks, so that the choices outlive a new result.

import { ChartView } from "./chart";
import { Source } from "./data";
import { all, keepingFocus, one } from "./dom";
import { type Order, type Picks, TableView } from "./table";
import { enableTabs, showTabs } from "./tabs";
import { showProblem } from "./tools";
import { ZoomGroup } from "./zoom";

function entry<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

function blockOf(element: Element): DOMStringMap {
  return element.closest<HTMLElement>("[data-key]")?.dataset ?? {};
}

class Body {
  readonly #element: HTMLElement;
  readonly #tabs: string[] = [];
  readonly #folds = new Map<string, boolean>();
  readonly #orders = new Map<string, Order>();
  /** By block name, so that tables in several tabs share one choice of columns. */
  readonly #picks = new Map<string, Picks>();
  readonly #zooms = new Map<string, ZoomGroup>();
  readonly #charts = new Map<string, ChartView>();
  #tables: TableView[] = [];

  constructor(figure: HTMLElement) {
    this.#element = one(figure, ".sb-body");
    enableTabs(this.#element, this.#tabs);
    this.#enhance(this.#element);
  }

  replace(markup: string): void {
    for (const fold of all<HTMLDetailsElement>(this.#element, "details[data-key]")) {
      this.#folds.set(fold.dataset.key ?? "", fold.open);
    }
    keepingFocus(this.#element, () => {
      const content = parse(markup);
      this.#tables = [];
      this.#enhance(content);
      this.#element.replaceChildren(content);
    });
    for (const zoom of this.#zooms.values()) zoom.forget();
    for (const [key, chart] of this.#charts) {
      if (chart.element.isConnected) {
        chart.refresh();
      } else {
        chart.dispose();
        this.#charts.delete(key);
      }
    }
  }

  #enhance(root: ParentNode): void {
    showTabs(root, this.#tabs);
    for (const fold of all<HTMLDetailsElement>(root, "details[data-key]")) {
      fold.open = this.#folds.get(fold.dataset.key ?? "") ?? fold.open;
    }
    for (const element of all(root, ".sb-chart")) this.#addChart(element);
    for (const element of all(root, ".sb-table")) this.#addTable(element);
    for (const element of all(root, ".sb-later")) {
      this.#fill(element).catch((error: unknown) => showProblem(element, "The rest could not be shown", error));
    }
  }

  /** A chart that was there before keeps its canvas, and so never flashes blank. */
  #addChart(element: HTMLElement): void {
    const { drawing, zoom } = element.dataset;
    const key = JSON.stringify([blockOf(element).key, drawing, zoom]);
    const known = this.#charts.get(key);
    if (known) {
      known.replace(element);
    } else {
      const group = zoom === undefined ? new ZoomGroup() : entry(this.#zooms, zoom, () => new ZoomGroup());
      this.#charts.set(key, new ChartView(element, group));
    }
  }

  #addTable(element: HTMLElement): void {
    const { key = "", name = "" } = blockOf(element);
    const order = entry(this.#orders, key, (): Order => ({}));
    const picks = entry(this.#picks, name, (): Picks => new Map());
    const showPicks = () => this.#tables.filter((table) => table.picks === picks).forEach((table) => table.update());
    this.#tables.push(new TableView(element, order, picks, showPicks));
  }

  /** Fetches blocks that did not fit in the page. */
  async #fill(placeholder: HTMLElement): Promise<void> {
    const content = parse(await new Source<string>(placeholder).load());
    if (!placeholder.isConnected) return;
    this.#enhance(content);
    placeholder.replaceWith(content);
  }
}

function parse(markup: string): DocumentFragment {
  return document.createRange().createContextualFragment(markup);
}

const bodies = new WeakMap<HTMLElement, Body>();

export function enhanceFigure(figure: HTMLElement): Body {
  const body = bodies.get(figure) ?? new Body(figure);
  bodies.set(figure, body);
  return body;
}

/**
 * Shows a new result in a `.sb-figure`. `markup` comes from the Go function figure.Body, and is
 * trusted. Tabs, folds, sort orders, columns, legend toggles and the focus stay as they were.
 * The charts on screen are redrawn before this returns, and the others as they come into view.
 */
export function replaceBody(figure: HTMLElement, markup: string): void {
  enhanceFigure(figure).replace(markup);
}
