// A table as a complete CSV file: it has units in its headings, and a column for each
// thing that the page shows outside the cells' values.

import { cellAt, type Column, type Rows, unpack, type Value } from "./cells";
import { format } from "./format";

interface Field {
  name: string;
  unit?: string;
  at(row: number): Value;
}

/** The units that the file spells differently from the page. The numbers are unscaled. */
const unitNames = new Map([["compact", ""], ["index", ""], ["time", "UTC"], ["B", "bytes"], ["×", "ratio"]]);

/** Writes the rows at `positions`, with unrounded numbers. */
export function toCsv(data: Rows, columns: Column[], positions: number[], mark: string | undefined): string {
  const marked = new Set(data.marked);
  const own = columns.flatMap((column) => fieldsOf(data, column));
  const isNew = ({ name }: Field) => !own.some((field) => field.name === name);
  const common = data.common.map(([name, unit, value]): Field => ({ name, unit, at: () => value }));
  const marks = mark && marked.size > 0 ? [{ name: mark.toLowerCase(), at: (row: number) => marked.has(row) }] : [];
  const fields: Field[] = [...common.filter(isNew), ...own, ...marks.filter(isNew)];

  const headings = fields.map(({ name, unit = "" }) => {
    const named = unitNames.get(unit) ?? unit;
    return quoted(named && named !== name && !name.endsWith(`(${named})`) ? `${name} (${named})` : name);
  });
  const write = (value: Value, unit?: string) => quoted(typeof value === "number" && unit === "time" ? format(value, unit) : value);
  const lines = positions.map((row) => fields.map(({ at, unit }) => write(at(row), unit)).join(","));
  const text = `${[headings.join(","), ...lines].join("\r\n")}\r\n`;
  // Excel reads UTF-8 only after a byte order mark.
  return /\P{ASCII}/u.test(text) ? `\uFEFF${text}` : text;
}

/** A column's values, then its flags and its links to the web. */
function fieldsOf(data: Rows, { index, name, unit }: Column): Field[] {
  const cell = (row: number) => unpack(cellAt(data, row, index));
  const isWeb = (link: string) => /^https?:/i.test(link);
  const flags = new Set<string>();
  let hasLinks = false;
  for (const row of data.rows.keys()) {
    const { flag, link } = cell(row);
    if (flag) flags.add(flag);
    hasLinks ||= link !== "" && isWeb(link);
  }
  return [
    { name, unit, at: (row) => cell(row).value ?? cell(row).text },
    ...[...flags].map((flag): Field => ({ name: flag, at: (row) => cell(row).flag === flag })),
    ...(hasLinks ? [{ name: `${name}_url`, at: (row: number) => cell(row).link }] : []),
  ];
}

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
function quoted(value: Value): string {
  if (typeof value === "number") return String(value);
  const text = Array.isArray(value) ? value.join(" ") : String(value ?? "");
  const inert = /^(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
