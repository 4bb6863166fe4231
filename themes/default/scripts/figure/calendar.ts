// Ticks for an axis of seconds since 1970: round dates and times, in UTC.

const [minute, hour, day] = [60, 3600, 86_400];
const month = 30.44 * day;
const monthNames = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
/** 5 January 1970 was a Monday, and weeks start there. */
const firstMonday = 4 * day;

const steps = [
  0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30,
  ...[1, 2, 5, 10, 15, 30].map((count) => count * minute),
  ...[1, 2, 3, 6, 12].map((count) => count * hour),
  ...[1, 2, 3, 7, 14].map((count) => count * day),
  ...[1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24_000].map((count) => count * month),
];

export interface Calendar {
  ticks: number[];
  label(seconds: number): string;
  /** What the labels leave out, such as their year. */
  context: string;
}

/** A time as 2024-03-01T14:05:09.000Z, or undefined outside the years 0 to 9999. */
export function isoTime(seconds: number): string | undefined {
  const date = new Date(Math.floor(seconds * 1000 + 0.5));
  const year = date.getUTCFullYear();
  return year >= 0 && year <= 9999 ? date.toISOString() : undefined;
}

/** Gives about `wanted` ticks, or undefined if the ends are not dates. */
export function calendar(min: number, max: number, wanted: number): Calendar | undefined {
  const [from, to] = [isoTime(min), isoTime(max)];
  const step = steps.find((length) => length * 1.35 >= (max - min) / wanted);
  if (!from || !to || !step) return undefined;

  const part = (seconds: number, start: number, end: number) => isoTime(seconds)?.slice(start, end) ?? "";
  const monthOf = (seconds: number) => monthNames[Number(part(seconds, 5, 7)) - 1] ?? "";
  const dayOf = (seconds: number) => `${monthOf(seconds)} ${Number(part(seconds, 8, 10))}`;
  const shared = (length: number) => [...new Set([from.slice(0, length), to.slice(0, length)])].join(" to ");
  if (step >= month) {
    const count = Math.round(step / month);
    const label = (seconds: number) => (count < 12 ? `${monthOf(seconds)} ` : "") + part(seconds, 0, 4);
    return { ticks: monthStarts(min, max, count), label, context: "" };
  }
  const origin = step >= 7 * day ? firstMonday : 0;
  const first = Math.ceil((min - origin) / step);
  const ticks = Array.from({ length: Math.floor((max - origin) / step) - first + 1 }, (_, i) => origin + (first + i) * step);
  if (step >= day) return { ticks, label: dayOf, context: shared(4) };
  const end = step >= minute ? 16 : step >= 1 ? 19 : 23;
  return { ticks, label: (seconds) => (seconds % day === 0 ? dayOf(seconds) : part(seconds, 11, end)), context: `${shared(10)}, UTC` };
}

function monthStarts(min: number, max: number, count: number): number[] {
  const startOf = (months: number) => new Date(0).setUTCFullYear(0, months) / 1000;
  const starts: number[] = [];
  const firstYear = new Date(min * 1000).getUTCFullYear();
  for (let months = Math.floor((firstYear * 12) / count) * count; startOf(months) <= max; months += count) {
    if (startOf(months) >= min) starts.push(startOf(months));
  }
  return starts;
}
