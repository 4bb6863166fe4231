// What a reader types above a table. A row must pass every term: a word that one of its cells
// shows, in any case; or a test of a column, such as time<2.5 or dtype=bf16. Quotes keep spaces.

import { type Cell, cellAt, cellText, type Column, type Rows, unpack } from "./cells";

export interface Filterable {
  data: Rows;
  columns: Column[];
  /** Words are searched for only in these columns, so that the reader can see why a row passed. */
  shown: Column[];
  /** The word that marked rows carry. */
  mark: string | undefined;
}

type Test = (row: number) => boolean;

const orders: Record<string, (difference: number) => boolean> = {
  "<": (difference) => difference < 0,
  "<=": (difference) => difference <= 0,
  ">": (difference) => difference > 0,
  ">=": (difference) => difference >= 0,
};

export function rowFilter(typed: string, table: Filterable): Test {
  const terms = typed.toLowerCase().replace(/\s*([<>!]=|[<>=])\s*/g, "$1").match(/(?:"[^"]*"?|[^\s"])+/g) ?? [];
  const tests = terms.map((term) => term.replaceAll('"', "")).map((term) => columnTest(term, table) ?? wordTest(term, table));
  return (row) => tests.every((passes) => passes(row));
}

/** So that 1000 finds 1,000. */
function ungrouped(text: string): string {
  return text.replace(/,(?=\d{3})/g, "");
}

/** Tests each distinct cell of a column once, since formatting a million numbers is slow. */
function cellTest(data: Rows, column: Column, judge: (shown: () => string, cell: Cell) => boolean): Test {
  const known = new Map<Cell, boolean>();
  return (row) => {
    const cell = cellAt(data, row, column.index);
    const passes = known.get(cell) ?? judge(() => ungrouped(cellText(cell, column)).toLowerCase().trim(), cell);
    if (known.size < 100_000) known.set(cell, passes);
    return passes;
  };
}

function wordTest(term: string, { data, shown, mark }: Filterable): Test {
  const word = ungrouped(term);
  const hasDigit = /\d/.test(word);
  const hasWords = ({ index, numeric, unit }: Column) =>
    !numeric || unit === "B" || data.rows.some((_, row) => unpack(cellAt(data, row, index)).text);
  const tests = shown.filter((column) => hasDigit || hasWords(column)).map((column) => cellTest(data, column, (text) => text().includes(word)));
  const marked = new Set(mark?.toLowerCase().includes(word) ? data.marked : []);
  return (row) => marked.has(row) || tests.some((passes) => passes(row));
}

function columnTest(term: string, { data, columns }: Filterable): Test | undefined {
  const [, name, sign = "", wanted = ""] = /^(.+?)([<>!]=|[<>=])(.*)$/.exec(term) ?? [];
  const column = columns.find((one) => [one.name, one.label.replace(/ \(.*\)$/, "")].some((text) => text.toLowerCase() === name));
  if (!column) return undefined;
  if (!wanted) return () => true; // still being typed
  const number = readNumber(ungrouped(wanted), column.unit);
  return cellTest(data, column, (shown, cell) => {
    const { value } = unpack(cell);
    const isInOrder = orders[sign];
    if (!isInOrder) return (shown() === ungrouped(wanted) || value === number) === (sign === "=");
    if (typeof value === "number") return isInOrder(value - number);
    return typeof value === "string" && isInOrder(value.toLowerCase().localeCompare(wanted, "en", { numeric: true }));
  });
}

/** Reads a number as its column shows it: a date, 40 for 40%, or with a prefix, as in 8k and 4mib. */
function readNumber(text: string, unit: string): number {
  if (unit === "time") return Date.parse(/^[\d-]+$/.test(text) ? text : `${text.toUpperCase().replace(" ", "T")}Z`) / 1000;
  const [, digits, suffix = ""] = /^([-+]?[\d.]+(?:e[-+]?\d+)?) ?(.*)$/.exec(text) ?? [];
  if (unit === "fraction") return Number(digits) / 100;
  if (suffix === "" || suffix === unit.toLowerCase()) return Number(digits);
  if (unit === "B") return /^[kmgt]i?b?$/.test(suffix) ? Number(digits) * 1024 ** ("kmgt".indexOf(suffix.charAt(0)) + 1) : NaN;
  return /^[kmbt]$/.test(suffix) ? Number(digits) * 1000 ** ("kmbt".indexOf(suffix) + 1) : NaN;
}
