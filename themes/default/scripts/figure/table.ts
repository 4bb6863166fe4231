// Adds sorting, a filter, paging, a choice of columns and a download to a table. The page holds its first
// rows as HTML; the data of all of them is read only when the reader asks for something.

import { patchAttributes, patchChildren, plainPatcher } from "../shared/patch";
import { type Cell, cellsOf, cellText, type Column, proseLetters, type Rows, sortRows, unpack } from "./cells";
import { toCsv } from "./csv";
import { Source } from "./data";
import { all, html, one } from "./dom";
import { rowFilter } from "./filter";
import { format } from "./format";
import { clearProblem, icon, menu, save, setEnabled, showProblem, tool } from "./tools";

export interface TableChoices {
  /** The name of the column that the reader sorted by, if any. */
  by?: string;
  descending?: boolean;
  filter: string;
  page: number;
}

/** In a table of more rows than this, the filter waits for a pause in the typing. */
const manyRows = 20_000;
const pauseMs = 250;

/** The columns that the reader turned on or off, by name. */
export type Picks = Map<string, boolean>;

interface Heading extends Column {
  element: HTMLElement;
  shownAtFirst: boolean;
  checkbox: HTMLInputElement;
}

function decimalsOf({ dataset: { decimals } }: HTMLElement): number | undefined {
  return decimals === undefined ? undefined : Number(decimals);
}

function readHeading(element: HTMLElement, index: number): Heading {
  const { name = "", unit = "" } = element.dataset;
  return {
    element,
    index,
    name,
    unit,
    label: element.textContent ?? "",
    decimals: decimalsOf(element),
    numeric: element.classList.contains("sb-number"),
    shownAtFirst: !element.hidden,
    checkbox: html("input", { type: "checkbox", checked: element.hidden ? undefined : "" }),
  };
}

/** Everything that decides which headings and tools a table has. */
function shapeOf(table: HTMLElement): string {
  const [count, pageRows] = [Number(table.dataset.rows), Number(table.dataset.pageRows)];
  const headings = all(table, "th").map(({ dataset, className, title, hidden, textContent }) => [dataset.name, dataset.unit, className, title, hidden, textContent]);
  return JSON.stringify([Math.min(count, 2), count > pageRows, count > manyRows, one(table, "table").getAttribute("aria-label"), headings]);
}

export class TableView {
  readonly picks: Picks;
  readonly #element: HTMLElement;
  readonly #choices: TableChoices;
  readonly #shape: string;
  #source: Source<Rows>;
  #headings: Heading[];
  #pageRows: number;
  readonly #back = [tool("First page", () => this.#turnTo(0), "first"), tool("Previous page", () => this.#turnTo(this.#choices.page - 1), "previous")];
  readonly #forward = [tool("Next page", () => this.#turnTo(this.#choices.page + 1), "next"), tool("Last page", () => this.#turnTo(Infinity), "last")];
  readonly #pager: HTMLElement;
  readonly #count: HTMLElement;
  /** The positions of the rows under the present order, and of those that pass the filter, once they are known. */
  #sorted: number[] | undefined;
  #filtered: { key: string; positions: number[] } | undefined;

  constructor(element: HTMLElement, choices: TableChoices, picks: Picks, onPick: () => void) {
    this.picks = picks;
    this.#element = element;
    this.#choices = choices;
    this.#shape = shapeOf(element);
    this.#source = new Source(element);
    this.#headings = all(element, "th").map(readHeading);
    const count = Number(element.dataset.rows);
    this.#pageRows = Number(element.dataset.pageRows);
    const isPaged = count > this.#pageRows;
    this.#pager = element.querySelector(".sb-pager") ?? html("p", { class: "sb-pager", hidden: "" }, html("span"));
    this.#count = this.#pager.querySelector("span") ?? this.#pager;
    this.#count.setAttribute("aria-live", "polite");
    one(element, ".sb-scroll").after(this.#pager);

    const tools = html("div", { class: "sb-tools" }, tool("Download as CSV", () => this.#download(), "download"));
    if (this.#headings.some((heading) => !heading.shownAtFirst)) tools.prepend(this.#chooser(onPick));
    if (count > 1 || choices.filter) tools.prepend(this.#filterField(count, isPaged));
    element.prepend(tools);
    if (count > 1) this.#headings.forEach((heading) => this.#makeSortable(heading));
    else one(element, ".sb-scroll").tabIndex = 0; // with no button inside, keys could not scroll it
    if (isPaged) this.#pager.append(...this.#back, ...this.#forward);
    for (const button of this.#back) setEnabled(button, false);
    if (this.#hasChoices()) this.update();
  }

  /** Takes the rows of a newer element for the same table, unless that has another shape. */
  replace(newer: HTMLElement): boolean {
    if (shapeOf(newer) !== this.#shape) return false;
    const decimals = all(newer, "th").map(decimalsOf);
    this.#source = new Source(newer);
    this.#headings = this.#headings.map((heading) => ({ ...heading, decimals: decimals[heading.index] }));
    this.#pageRows = Number(newer.dataset.pageRows);
    this.#sorted = this.#filtered = undefined;
    patchAttributes(this.#element, newer);
    clearProblem(this.#element);
    if (this.#hasChoices()) {
      this.update();
    } else {
      patchChildren(one(this.#element, "tbody"), one(newer, "tbody"), plainPatcher);
      const count = newer.querySelector(".sb-pager > span");
      if (count) patchChildren(this.#count, count, plainPatcher);
    }
    return true;
  }

  /** Whether the reader wants other rows or columns than those in the HTML. */
  #hasChoices(): boolean {
    const { by, filter, page } = this.#choices;
    return Number(this.#element.dataset.rows) > 0 && (by !== undefined || filter !== "" || page > 0 || this.picks.size > 0);
  }

  update(): void {
    this.#withRows((rows) => this.#show(rows));
  }

  /** Runs at once if the rows are loaded, so that a new result is never shown unsorted. */
  #withRows(act: (rows: Rows) => void): void {
    clearProblem(this.#element);
    const { data } = this.#source;
    if (data) return act(data);
    this.#element.setAttribute("aria-busy", "true");
    this.#source
      .load()
      .then(() => this.#withRows(act), (error: unknown) => showProblem(this.#element, "The rows could not be read", error))
      .finally(() => this.#element.removeAttribute("aria-busy"));
  }

  #chooser(onPick: () => void): HTMLElement {
    const choices = this.#headings.map(({ checkbox, name, label }) => {
      checkbox.addEventListener("change", () => {
        if (!this.#headings.some((heading) => heading.checkbox.checked)) checkbox.checked = true;
        this.picks.set(name, checkbox.checked);
        onPick();
      });
      return html("label", {}, checkbox, label);
    });
    return menu("Columns", "columns", choices, true);
  }

  /** On a table that is shown whole, the field is only an icon until it is used. */
  #filterField(count: number, isPaged: boolean): HTMLElement {
    const numeric = this.#headings.find((heading) => heading.numeric && heading.shownAtFirst && /^\w+$/.test(heading.name));
    const title = `Type words that a row must have${numeric ? `, or a test such as ${numeric.name}>10` : ""}`;
    const input = html("input", { type: "search", "aria-label": "Filter rows", placeholder: "Filter rows", title, value: this.#choices.filter });
    let pause: number | undefined;
    input.addEventListener("input", () => {
      this.#choices.filter = input.value;
      clearTimeout(pause);
      if (count > manyRows) pause = setTimeout(() => this.#turnTo(0), pauseMs);
      else this.#turnTo(0);
    });
    return html("label", { class: isPaged ? "sb-filter sb-wide" : "sb-filter" }, icon("filter"), input);
  }

  /** Clicks on a heading cycle through ascending, descending and the table's own order. */
  #makeSortable({ element, name }: Heading): void {
    const button = html("button", { type: "button" }, ...element.childNodes);
    element.append(button);
    button.addEventListener("click", () => {
      const order = this.#choices;
      const again = order.by === name;
      order.by = again && order.descending ? undefined : name;
      order.descending = again && !order.descending;
      this.#sorted = this.#filtered = undefined;
      this.#turnTo(0);
    });
  }

  #turnTo(page: number): void {
    this.#choices.page = Math.max(0, Math.min(page, Number(this.#element.dataset.rows)));
    this.update();
  }

  #shownHeadings(): Heading[] {
    return this.#headings.filter(({ checkbox }) => checkbox.checked);
  }

  #positions(data: Rows): number[] {
    const { by, descending = false, filter } = this.#choices;
    const column = this.#headings.findIndex(({ name }) => name === by);
    this.#sorted ??= column < 0 ? data.rows.map((_, i) => i) : sortRows(data, column, descending);
    const shown = this.#shownHeadings();
    const key = JSON.stringify([filter, shown.map(({ index }) => index)]);
    if (this.#filtered?.key !== key) {
      const passes = rowFilter(filter, { data, columns: this.#headings, shown, mark: this.#element.dataset.mark });
      this.#filtered = { key, positions: this.#sorted.filter(passes) };
    }
    return this.#filtered.positions;
  }

  #show(data: Rows): void {
    const { rows, marked } = data;
    const { by, descending, filter } = this.#choices;
    for (const { element, checkbox, name, shownAtFirst } of this.#headings) {
      checkbox.checked = this.picks.get(name) ?? shownAtFirst;
      element.hidden = !checkbox.checked;
      if (name === by) element.setAttribute("aria-sort", descending ? "descending" : "ascending");
      else element.removeAttribute("aria-sort");
    }
    const [shown, positions] = [this.#shownHeadings(), this.#positions(data)];
    const lastPage = Math.max(0, Math.ceil(positions.length / this.#pageRows) - 1);
    const first = (this.#choices.page = Math.min(this.#choices.page, lastPage)) * this.#pageRows;
    const page = positions.slice(first, first + this.#pageRows);
    one(this.#element, "tbody").replaceChildren(...page.map((i) => this.#row(cellsOf(data, i), shown, marked.includes(i))));

    const range = lastPage > 0 ? `${format(first + 1)}–${format(first + page.length)} of ` : "";
    const total = `${format(rows.length)} rows`;
    this.#count.textContent = filter.trim() ? `${range}${format(positions.length)} matching, of ${total}` : range + total;
    this.#pager.hidden = rows.length <= this.#pageRows && !filter.trim();
    for (const button of this.#back) setEnabled(button, first > 0);
    for (const button of this.#forward) setEnabled(button, this.#choices.page < lastPage);
  }

  #row(cells: Cell[], shown: Heading[], isMarked: boolean): HTMLElement {
    const { mark } = this.#element.dataset;
    const markAt = isMarked ? (shown.find(({ numeric }) => !numeric) ?? shown[0]) : undefined;
    const row = html("tr", { class: isMarked ? "sb-marked" : undefined });
    for (const heading of shown) {
      const text = cellText(cells[heading.index], heading);
      const { link } = unpack(cells[heading.index]);
      const kind = heading.numeric ? "sb-number" : [...text].length > proseLetters ? "sb-prose" : undefined;
      const cell = html("td", { class: kind }, link ? html("a", { href: link }, text) : text);
      if (mark && heading === markAt) cell.append(" ", html("span", { class: "sb-mark" }, mark));
      row.append(cell);
    }
    return row;
  }

  #download(): void {
    this.#withRows((data) => {
      const csv = toCsv(data, this.#headings, this.#positions(data), this.#element.dataset.mark);
      save(this.#element, "csv", new Blob([csv], { type: "text/csv" }));
    });
  }
}
