// Writes numbers as the Go package analyses/units does. A browser test checks that the two agree.

import { isoTime } from "./calendar";

export const missing = "–";

/** A number with its unit. Without `decimals`, the number of decimals depends on its size. */
export function format(value: number | null | undefined, unit = "", decimals?: number): string {
  const [number, suffix] = split(value, unit, decimals);
  return suffix === "" || suffix === "%" || suffix === "×" ? number + suffix : `${number} ${suffix}`;
}

/** A number under an axis name or column heading that already gives its unit. */
export function formatBare(value: number | null | undefined, unit = "", decimals?: number): string {
  return unitLabel(unit) ? split(value, unit, decimals)[0] : format(value, unit, decimals);
}

/** The unit as an axis or column names it; empty where each number carries its own. */
export function unitLabel(unit = ""): string {
  if (unit === "fraction") return "%";
  return ["B", "compact", "index", "time"].includes(unit) ? "" : unit;
}

/** "Latency (ms)". */
export function nameWithUnit(name = "", unit = ""): string {
  const label = unitLabel(unit);
  return name && label && name !== label ? `${name} (${label})` : name || label;
}

function split(value: number | null | undefined, unit: string, decimals?: number): [string, string] {
  if (value === null || value === undefined || !Number.isFinite(value)) return [missing, ""];
  switch (unit) {
    case "time":
      return [isoTime(value)?.replace("T", " ").replace(/(( 00:00)?:00)?\.000Z|Z/, "") ?? digits(value), ""];
    case "index":
      return [decimals === undefined ? String(value) : fixed(value, decimals), ""];
    case "fraction":
      return [digits(100 * value, decimals), "%"];
    case "compact": {
      const [scaled, prefix] = scale(value, 1000, ["", "K", "M", "B", "T", "P"]);
      return [digits(scaled, decimals) + prefix, ""];
    }
    case "B": {
      const [scaled, prefix] = scale(value, 1024, ["", "Ki", "Mi", "Gi", "Ti", "Pi"]);
      return [digits(scaled, decimals ?? (prefix ? 2 : undefined)), `${prefix}B`];
    }
    default:
      return [digits(value, decimals), unit];
  }
}

function scale(value: number, step: number, prefixes: string[]): [number, string] {
  let i = 0;
  for (; Math.abs(value) >= step && i < prefixes.length - 1; i++) value /= step;
  return [value, prefixes[i] ?? ""];
}

function digits(value: number, decimals?: number): string {
  const size = Math.abs(value);
  if (decimals === undefined && size !== 0 && (size < 1e-6 || size >= 1e15)) {
    return value.toExponential(2).replace(/\.?0*e/, "e").replace(/([+-])(\d)$/, "$10$2");
  }
  const [whole = "", written = ""] = fixed(size, decimals ?? decimalsFor(size)).split(".");
  const fraction = decimals === undefined ? written.replace(/0+$/, "") : written;
  const sign = value < 0 && /[1-9]/.test(whole + fraction) ? "-" : "";
  return sign + whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction && `.${fraction}`);
}

function decimalsFor(size: number): number {
  if (size === 0 || size >= 1000) return 0;
  return size >= 100 ? 1 : Math.max(2, 2 - Math.floor(Math.log10(size)));
}

/** toFixed, but an exact half goes to the even digit, as in Go. */
function fixed(value: number, decimals: number): string {
  if (!Number.isInteger(value * 2 ** (decimals + 1))) return value.toFixed(decimals); // it cannot end in exactly a half
  const exactDigits = 30;
  const half = /^(.*[02468])\.?50{29}$/.exec(value.toFixed(decimals + exactDigits));
  return half?.[1] ?? value.toFixed(decimals);
}
