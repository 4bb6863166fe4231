// What a table's cells show, and how they sort. They are written by the same
// rules as in the Go package generator/figure, which writes the first page.

import { format, missing, unitLabel } from "./format";

type Scalar = null | boolean | number | string;
export type Value = Scalar | Scalar[];
export type Cell = Value | { value: Value; text: string; link: string; flag?: string };

export interface Rows {
  rows: Cell[][];
  marked: number[];
  /** What is true of every row, for the download. */
  common: [name: string, unit: string, value: Value][];
  /** For each column of a long table, the cells that its rows give the positions of; empty if they hold their own. */
  shared?: Cell[][];
}

export interface Column {
  index: number;
  name: string;
  label: string;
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

export function cellAt({ rows, shared }: Rows, row: number, column: number): Cell {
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

/**
 * Rewrites numbers in text so that the collator orders them by size: 1,000 loses its comma, and 0.5
 * or 1.5B gets as many decimals as 1.25B. A bare 3.10 may be a version, and stays after 3.9.
 */
function sortKey(text: string): string {
  return text
    .replace(/(?<![\d,])\d{1,3}(?:,\d{3})+(?!,?\d)/g, (number) => number.replaceAll(",", ""))
    .replace(/(?<![\d.])(\d+)\.(\d+)(?![\d.])(?=( ?[\p{L}%×])?)/gu, (number, whole: string, fraction: string, unit?: string) =>
      whole === "0" || unit ? `${whole}.${fraction.padEnd(9, "0")}` : number,
    )
    .replace(/(?<![\d.])\d+(?= ?[\p{L}%×])/gu, "$&.000000000");
}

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
  const keys = new Map<string, string>();
  const values = positions.map((i) => {
    const { value } = unpack(cellAt(data, i, column));
    if (typeof value !== "string") return value;
    if (!keys.has(value)) keys.set(value, sortKey(value));
    return keys.get(value);
  });
  const isMissing = (i: number) => values[i] === null || values[i] === "";
  const sign = descending ? -1 : 1;
  const present = positions.filter((i) => !isMissing(i)).sort((a, b) => sign * compare(values[a], values[b]));
  return present.concat(positions.filter(isMissing));
}
