// What a table's cells show, how they sort and how they are saved. They are written by the same
// rules as in the Go package generator/figure, which writes the first page.

import { format, missing, unitLabel } from "./format";

type Scalar = null | boolean | number | string;
export type Value = Scalar | Scalar[];
export type Cell = Value | { value: Value; text: string; link: string };

export interface Rows {
  rows: Cell[][];
  marked: number[];
  /** For each column of a long table, the cells that its rows give the positions of; empty if they hold their own. */
  shared?: Cell[][];
}

export interface Column {
  name: string;
  unit: string;
  decimals: number | undefined;
  numeric: boolean;
}

const mostItems = 16;
const mostLetters = 400;
export const proseLetters = 48;

export function unpack(cell: Cell = null): Exclude<Cell, Value> {
  return cell !== null && typeof cell === "object" && !Array.isArray(cell) ? cell : { value: cell, text: "", link: "" };
}

function cellAt({ rows, shared }: Rows, row: number, column: number): Cell {
  const [cell, list] = [rows[row]?.[column], shared?.[column]];
  return (list?.length ? list[Number(cell)] : cell) ?? null;
}

export function cellsOf(data: Rows, row: number): Cell[] {
  return (data.rows[row] ?? []).map((_, column) => cellAt(data, row, column));
}

export function cellText(cell: Cell | undefined, { unit, decimals }: Column): string {
  const { value, text } = unpack(cell);
  if (text) return clip(text);
  const unitInCells = ["", "%", "×"].includes(unitLabel(unit));
  const write = (item: Scalar): string => {
    if (typeof item === "number") return format(item, unitInCells ? unit : "", decimals);
    if (typeof item === "boolean") return item ? "yes" : "no";
    return item ?? missing;
  };
  if (!Array.isArray(value)) return clip(write(value));
  const start = clip(value.slice(0, mostItems).map(write).join(", "));
  return value.length > mostItems ? `${start}, … (${format(value.length)} in all)` : start;
}

function clip(text: string): string {
  const letters = text.length > mostLetters ? [...text] : [];
  return letters.length > mostLetters ? `${letters.slice(0, mostLetters).join("")}…` : text;
}

/** Digits in text count as numbers, so that "7B" comes before "13B". */
const collator = new Intl.Collator("en", { numeric: true });

function compare(a: Value | undefined, b: Value | undefined): number {
  if (a === b) return 0;
  if (Array.isArray(a) && Array.isArray(b)) {
    const at = a.findIndex((item, i) => i < b.length && item !== b[i]);
    return at < 0 ? a.length - b.length : compare(a[at], b[at]);
  }
  const [aIsText, bIsText] = [typeof a === "string" || Array.isArray(a), typeof b === "string" || Array.isArray(b)];
  if (aIsText && bIsText) return collator.compare(String(a), String(b));
  return aIsText || bIsText ? Number(aIsText) - Number(bIsText) : Number(a) - Number(b);
}

/** The positions of the rows in sorted order. Ties keep their order, and missing values come last either way. */
export function sortRows(data: Rows, column: number, descending: boolean): number[] {
  const positions = data.rows.map((_, i) => i);
  const values = positions.map((i) => unpack(cellAt(data, i, column)).value);
  const isMissing = (i: number) => values[i] === null || values[i] === "";
  const sign = descending ? -1 : 1;
  const present = positions.filter((i) => !isMissing(i)).sort((a, b) => sign * compare(values[a], values[b]));
  return present.concat(positions.filter(isMissing));
}

/** Numbers are unrounded. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function toCsv(names: string[], rows: Cell[][]): string {
  const field = (cell: Cell): string => {
    const { value } = unpack(cell);
    if (typeof value === "number") return String(value);
    const text = Array.isArray(value) ? value.join(" ") : String(value ?? "");
    const inert = /^(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text;
    return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  const text = [names, ...rows].map((row) => `${row.map(field).join(",")}\r\n`).join("");
  // Excel reads UTF-8 only after a byte order mark.
  return /\P{ASCII}/u.test(text) ? `\uFEFF${text}` : text;
}
