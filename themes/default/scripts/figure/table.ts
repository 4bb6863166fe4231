// Adds sorting, paging, a choice of columns and a download to a table. The page holds its first
// rows as HTML; the data of all of them is read only when the reader asks for something.

import { type Cell, cellsOf, cellText, type Column, proseLetters, type Rows, sortRows, toCsv, unpack } from "./cells";
import { Source } from "./data";
import { all, html, one } from "./dom";
import { format } from "./format";
import { clearProblem, menu, save, setEnabled, showProblem, tool } from "./tools";

/** The name of the column that the reader sorted by, if any. */
export interface Order {
  by?: string;
  descending?: boolean;
}

/** The columns that the reader turned on or off, by name. */
export type Picks = Map<string, boolean>;

interface Heading extends Column {
  element: HTMLElement;
  label: string;
  index: number;
  shownAtFirst: boolean;
  checkbox: HTMLInputElement;
}

function readHeading(element: HTMLElement, index: number): Heading {
  const { name = "", unit = "", decimals } = element.dataset;
  return {
    element,
    index,
    name,
    unit,
    label: element.textContent ?? "",
    decimals: decimals === undefined ? undefined : Number(decimals),
    numeric: element.classList.contains("sb-number"),
    shownAtFirst: !element.hidden,
    checkbox: html("input", { type: "checkbox", checked: element.hidden ? undefined : "" }),
  };
}

export class TableView {
  readonly picks: Picks;
  readonly #element: HTMLElement;
  readonly #order: Order;
  readonly #source: Source<Rows>;
  readonly #headings: Heading[];
  readonly #pageRows: number;
  readonly #lastPage: number;
  readonly #back = [tool("First page", () => this.#turnTo(0), "first"), tool("Previous page", () => this.#turnTo(this.#page - 1), "previous")];
  readonly #forward = [tool("Next page", () => this.#turnTo(this.#page + 1), "next"), tool("Last page", () => this.#turnTo(this.#lastPage), "last")];
  #page = 0;
  /** The positions of the rows under the present order, once they are known. */
  #sorted: number[] | undefined;

  constructor(element: HTMLElement, order: Order, picks: Picks, onPick: () => void) {
    this.picks = picks;
    this.#element = element;
    this.#order = order;
    this.#source = new Source(element);
    this.#headings = all(element, "th").map(readHeading);
    const count = Number(element.dataset.rows);
    this.#pageRows = Number(element.dataset.pageRows);
    this.#lastPage = count > 0 ? Math.ceil(count / this.#pageRows) - 1 : 0;

    const tools = html("div", { class: "sb-tools" }, tool("Download as CSV", () => this.#download(), "download"));
    if (this.#headings.some((heading) => !heading.shownAtFirst)) tools.prepend(this.#chooser(onPick));
    element.prepend(tools);
    if (count > 1) this.#headings.forEach((heading) => this.#makeSortable(heading));
    else one(element, ".sb-scroll").tabIndex = 0; // with no button inside, keys could not scroll it
    if (this.#lastPage > 0) {
      one(element, ".sb-pager").append(...this.#back, ...this.#forward);
      one(element, ".sb-pager > span").setAttribute("aria-live", "polite");
      for (const button of this.#back) setEnabled(button, false);
    }
    if (order.by !== undefined || picks.size > 0) this.update();
  }

  update(): void {
    this.#withRows((rows) => this.#show(rows));
  }

  /** Acts at once if the rows are at hand, so that a new result never shows unsorted. */
  #withRows(act: (rows: Rows) => void): void {
    clearProblem(this.#element);
    const { data } = this.#source;
    if (data) return act(data);
    this.#element.setAttribute("aria-busy", "true");
    this.#source
      .load()
      .then(act, (error: unknown) => showProblem(this.#element, "The rows could not be read", error))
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

  /** A heading goes round from ascending to descending to the table's own order. */
  #makeSortable({ element, name }: Heading): void {
    const button = html("button", { type: "button" }, ...element.childNodes);
    element.append(button);
    button.addEventListener("click", () => {
      const order = this.#order;
      const again = order.by === name;
      order.by = again && order.descending ? undefined : name;
      order.descending = again && !order.descending;
      this.#sorted = undefined;
      this.#turnTo(0);
    });
  }

  #turnTo(page: number): void {
    this.#page = Math.max(0, Math.min(page, this.#lastPage));
    this.update();
  }

  #positions(data: Rows): number[] {
    const column = this.#headings.findIndex(({ name }) => name === this.#order.by);
    return (this.#sorted ??= column < 0 ? data.rows.map((_, i) => i) : sortRows(data, column, this.#order.descending ?? false));
  }

  #show(data: Rows): void {
    const { rows, marked } = data;
    const { by, descending } = this.#order;
    for (const { element, checkbox, name, shownAtFirst } of this.#headings) {
      checkbox.checked = this.picks.get(name) ?? shownAtFirst;
      element.hidden = !checkbox.checked;
      if (name === by) element.setAttribute("aria-sort", descending ? "descending" : "ascending");
      else element.removeAttribute("aria-sort");
    }
    const shown = this.#headings.filter(({ checkbox }) => checkbox.checked);
    const first = this.#page * this.#pageRows;
    const page = this.#positions(data).slice(first, first + this.#pageRows);
    one(this.#element, "tbody").replaceChildren(...page.map((i) => this.#row(cellsOf(data, i), shown, marked.includes(i))));

    if (this.#lastPage === 0) return;
    one(this.#element, ".sb-pager > span").textContent = `${format(first + 1)}–${format(first + page.length)} of ${format(rows.length)} rows`;
    for (const button of this.#back) setEnabled(button, this.#page > 0);
    for (const button of this.#forward) setEnabled(button, this.#page < this.#lastPage);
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
      const csv = toCsv(this.#headings.map(({ name }) => name), this.#positions(data).map((i) => cellsOf(data, i)));
      save(this.#element, "csv", new Blob([csv], { type: "text/csv" }));
    });
  }
}
