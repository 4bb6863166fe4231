// A figure's body holds its result. What the reader has chosen in it is kept apart from its
// elements, by the keys of its blocks, so that the choices outlive a new result and a reload.

import { patchChildren, patchElement, type Patcher } from "../shared/patch";
import { keepingPlace, remembered } from "../shared/place";
import { type ChartChoices, ChartView } from "./chart";
import { Source } from "./data";
import { all, keepingFocus, one } from "./dom";
import type { Range } from "./drawing";
import { type Picks, type TableChoices, TableView } from "./table";
import { enableTabs, showTabs } from "./tabs";
import { showProblem } from "./tools";
import { ZoomGroup } from "./zoom";

/** Pairs of key and value, since JSON has no Map. */
type Entries<Value> = [string, Value][];

interface Choices {
  tabs: string[];
  folds: Entries<boolean>;
  tables: Entries<TableChoices>;
  picks: Entries<Entries<boolean>>;
  zooms: Entries<Range | null>;
  charts: Entries<ChartChoices>;
}

function entry<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

/** A name for a figure that stays the same when others are added to the page, where possible. */
function nameOf(figure: HTMLElement): string {
  const kind = ({ dataset }: HTMLElement) => dataset.id ?? dataset.engine;
  const alike = all(document, ".sb-figure").filter((other) => kind(other) === kind(figure));
  return `${kind(figure)} ${alike.indexOf(figure)}`;
}

function blockOf(element: Element): DOMStringMap {
  return element.closest<HTMLElement>("[data-key]")?.dataset ?? {};
}

function chartKey(chart: HTMLElement): string {
  return JSON.stringify([blockOf(chart).key, chart.dataset.drawing, chart.dataset.zoom]);
}

/** What follows the headline and the notices in a body. */
const holders = ".sb-block, .sb-pair, .sb-tabs, .sb-later";

class Body {
  readonly #element: HTMLElement;
  readonly #tabs: string[];
  readonly #folds: Map<string, boolean>;
  readonly #tableChoices: Map<string, TableChoices>;
  /** By block name, so that tables in several tabs share one choice of columns. */
  readonly #picks: Map<string, Picks>;
  readonly #zooms: Map<string, ZoomGroup>;
  readonly #chartChoices: Map<string, ChartChoices>;
  readonly #charts = new Map<string, ChartView>();
  readonly #tables = new Map<HTMLElement, TableView>();
  readonly #patcher: Patcher = {
    key: (element) => (element.classList.contains("sb-chart") ? chartKey(element) : (element.getAttribute("data-key") ?? "")),
    update: (shown, wanted) => {
      if (shown.classList.contains("sb-table")) return this.#tables.get(shown)?.replace(wanted) ?? false;
      if (shown.classList.contains("sb-chart")) this.#charts.get(chartKey(wanted))?.replace(wanted);
      else patchElement(shown, wanted, this.#patcher);
      return true;
    },
  };

  constructor(figure: HTMLElement) {
    this.#element = one(figure, ".sb-body");
    const before = remembered(nameOf(figure), () => this.#choices());
    this.#tabs = before?.tabs ?? [];
    this.#folds = new Map(before?.folds);
    this.#tableChoices = new Map(before?.tables);
    this.#picks = new Map(before?.picks.map(([name, picks]) => [name, new Map(picks)]));
    this.#zooms = new Map(before?.zooms.map(([name, visible]) => [name, new ZoomGroup(visible ?? undefined)]));
    this.#chartChoices = new Map(before?.charts);
    enableTabs(this.#element, this.#tabs);
    this.#showChoices(this.#element);
    this.#enhance(this.#element);
  }

  #choices(): Choices {
    this.#noteFolds();
    return {
      tabs: this.#tabs,
      folds: [...this.#folds],
      tables: [...this.#tableChoices],
      picks: [...this.#picks].map(([name, picks]) => [name, [...picks]]),
      zooms: [...this.#zooms].map(([name, { visible }]) => [name, visible ?? null]),
      charts: [...this.#chartChoices],
    };
  }

  #noteFolds(): void {
    for (const fold of all<HTMLDetailsElement>(this.#element, "details[data-key]")) this.#folds.set(fold.dataset.key ?? "", fold.open);
  }

  replace(markup: string): void {
    const content = parse(markup);
    this.#change(content, () => patchChildren(this.#element, content, this.#patcher));
  }

  replaceBlocks(markup: string, names: string[]): boolean {
    const content = parse(markup);
    const blocks = all(this.#element, ".sb-block");
    const [shown, wanted] = [blocks.filter(({ dataset }) => names.includes(dataset.name ?? "")), all(content, ".sb-block")];
    const keys = (list: HTMLElement[]) => JSON.stringify(list.map(({ dataset }) => dataset.key));
    if (keys(shown) !== keys(wanted)) return false;
    this.#change(content, () => {
      for (const block of blocks) block.toggleAttribute("data-behind", !shown.includes(block));
      shown.forEach((block, i) => patchElement(block, wanted[i] ?? block, this.#patcher));
      // Empty copies of the elements that hold blocks make the patch keep those where they are.
      for (const holder of all(content, holders)) holder.remove();
      content.append(...[...this.#element.children].filter((child) => child.matches(holders)).map((holder) => holder.cloneNode()));
      patchChildren(this.#element, content, { ...this.#patcher, update: (old, fresh) => old.matches(holders) || this.#patcher.update(old, fresh) });
    });
    return true;
  }

  #change(content: DocumentFragment, patch: () => void): void {
    this.#noteFolds();
    // Measure before changing anything, since measuring afterwards would force a layout.
    const widths = new Map([...this.#charts.values()].map((chart) => [chart, chart.widthInView()]));
    const replace = () => {
      this.#showChoices(content);
      patch();
      this.#enhance(this.#element);
    };
    keepingPlace(this.#element, () => {
      keepingFocus(this.#element, replace);
      this.#forgetRemoved();
      for (const chart of this.#charts.values()) chart.refresh(widths.get(chart));
      // The result may have resized a chart, or brought another into view.
      for (const chart of this.#charts.values()) chart.refresh(chart.widthInView());
    });
  }

  #forgetRemoved(): void {
    for (const element of this.#tables.keys()) if (!element.isConnected) this.#tables.delete(element);
    for (const [key, chart] of this.#charts) {
      if (chart.element.isConnected) continue;
      chart.dispose();
      this.#charts.delete(key);
    }
  }

  #showChoices(root: ParentNode): void {
    showTabs(root, this.#tabs);
    for (const fold of all<HTMLDetailsElement>(root, "details[data-key]")) {
      fold.open = this.#folds.get(fold.dataset.key ?? "") ?? fold.open;
    }
  }

  /** Makes the new charts and tables under `root` interactive. */
  #enhance(root: ParentNode): void {
    for (const element of all(root, ".sb-chart")) this.#addChart(element);
    for (const element of all(root, ".sb-table")) if (!this.#tables.has(element)) this.#addTable(element);
    for (const element of all(root, ".sb-later")) {
      this.#fill(element).catch((error: unknown) => showProblem(element, "The rest could not be shown", error));
    }
  }

  /** A chart that was there before keeps its canvas, and so never flashes blank. */
  #addChart(element: HTMLElement): void {
    const key = chartKey(element);
    const known = this.#charts.get(key);
    if (known?.element === element) return;
    if (known) {
      known.replace(element);
      element.replaceWith(known.element);
    } else {
      const group = entry(this.#zooms, element.dataset.zoom ?? key, () => new ZoomGroup());
      const choices = entry(this.#chartChoices, key, (): ChartChoices => ({ state: {}, hidden: [] }));
      this.#charts.set(key, new ChartView(element, group, choices));
    }
  }

  #addTable(element: HTMLElement): void {
    const { key = "", name = "" } = blockOf(element);
    const choices = entry(this.#tableChoices, key, (): TableChoices => ({ filter: "", page: 0 }));
    const picks = entry(this.#picks, name, (): Picks => new Map());
    const showPicks = () => [...this.#tables.values()].filter((table) => table.picks === picks).forEach((table) => table.update());
    this.#tables.set(element, new TableView(element, choices, picks, showPicks));
  }

  /** Fetches blocks that did not fit in the page. */
  async #fill(placeholder: HTMLElement): Promise<void> {
    const content = parse(await new Source<string>(placeholder).load());
    if (!placeholder.isConnected) return;
    this.#showChoices(content);
    this.#enhance(content);
    keepingPlace(this.#element, () => placeholder.replaceWith(content));
  }
}

const dataTag = '<script type="application/json">';

/** Most of the markup is JSON, which has no "<". The JSON is inserted after parsing, because the HTML parser reads it slowly. */
function parse(markup: string): DocumentFragment {
  const [start, ...rest] = markup.split(dataTag);
  const content = document.createRange().createContextualFragment([start, ...rest.map((piece) => piece.slice(piece.indexOf("<")))].join(dataTag));
  all(content, "script:not([data-part])").forEach((script, i) => (script.textContent = rest[i]?.split("<", 1)[0] ?? ""));
  return content;
}

const bodies = new WeakMap<HTMLElement, Body>();

export function enhanceFigure(figure: HTMLElement): Body {
  const body = bodies.get(figure) ?? new Body(figure);
  bodies.set(figure, body);
  return body;
}

/**
 * Shows a new result in a `.sb-figure`. `markup` comes from the Go function figure.Body, and is
 * trusted. Tabs, folds, tables, zoom, legend toggles and the focus stay as they were.
 * The charts on screen are redrawn before this returns, and the others as they come into view.
 */
export function replaceBody(figure: HTMLElement, markup: string): void {
  enhanceFigure(figure).replace(markup);
}

/** Names the blocks of a figure that are on screen, unless all of them are or some are still loading. */
export function blocksInView(figure: HTMLElement): string[] | undefined {
  const isInView = (block: HTMLElement) => {
    const { top, bottom, width } = block.getBoundingClientRect();
    return width > 0 && bottom > 0 && top < innerHeight && !block.matches("details:not([open])");
  };
  const namesOf = (blocks: HTMLElement[]) => [...new Set(blocks.map(({ dataset }) => dataset.name ?? ""))];
  const blocks = all(figure, ".sb-block");
  const names = namesOf(blocks.filter(isInView));
  return names.length < namesOf(blocks).length && !figure.querySelector(".sb-later") ? names : undefined;
}

/**
 * Like replaceBody, for a body that has only the headline, the notices and the blocks with these names. The other blocks
 * are marked as out of date. If the named blocks are not the same ones as before, it changes nothing and returns false.
 */
export function replaceBlocks(figure: HTMLElement, markup: string, names: string[]): boolean {
  return enhanceFigure(figure).replaceBlocks(markup, names);
}
