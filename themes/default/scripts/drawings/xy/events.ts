// Events stand in a row above the plot. Those too close to tell apart share one mark.

import type { SeriesOption } from "echarts";
import { inkOn, type Palette } from "../../figure/palette";
import { labelSize, shorten, textWidth } from "../../figure/text";
import { tooltip } from "../../figure/tooltip";
import { eventRowHeight, type Plot } from "./layout";
import { linkHint } from "./links";
import { layers, painted } from "./marks";
import { type ChartEvent, describe } from "./model";

const radius = 7.5;
/** A label is left out if it would be cut shorter than this many pixels. */
const leastLabel = 44;
const longestLabel = 220;
const mostListed = 8;

interface Marker {
  x: number;
  y: number;
  events: [ChartEvent, ...ChartEvent[]];
}

export function eventMarkers({ chart, x, margins, width }: Plot): Marker[] {
  const markers: Marker[] = [];
  for (const event of chart.events) {
    const [at, last] = [x.pixel(event.at), markers.at(-1)];
    if (!(at >= margins.left - 0.5 && at <= width - margins.right + 0.5)) continue;
    if (last && at - last.x < 2 * radius + 2) last.events.push(event);
    else markers.push({ x: at, y: margins.top - eventRowHeight / 2, events: [event] });
  }
  return markers;
}

/** A label goes after its mark or else before it, as long as the room between the marks allows. */
function labelsOf(markers: Marker[], width: number): ({ text: string; x: number } | undefined)[] {
  const gap = radius + 3;
  let taken = 0;
  return markers.map(({ x, events }, i) => {
    const names = new Set(events.map(({ label }) => label ?? ""));
    const whole = names.size === 1 ? (events[0].label ?? "") : "events";
    const [before, after] = [x - gap - taken, (markers[i + 1]?.x ?? width + gap + 4) - x - 2 * gap - 4];
    const wanted = Math.min(textWidth(whole, labelSize), longestLabel);
    // Before a mark, a label must not be nearer to the mark on its other side.
    const goesBefore = after < wanted && before - 2 * gap > after;
    const room = Math.min(goesBefore ? before - 2 * gap : after, longestLabel);
    taken = x + gap;
    if (!whole || room < Math.min(wanted, leastLabel)) return undefined;
    const text = shorten(whole, room, labelSize);
    if (goesBefore) return { text, x: x - gap - textWidth(text, labelSize) };
    taken += textWidth(text, labelSize);
    return { text, x: x + gap };
  });
}

export function eventSeries(plot: Plot, palette: Palette): SeriesOption[] {
  const markers = eventMarkers(plot);
  if (markers.length === 0) return [];
  const labels = labelsOf(markers, plot.width);
  const anchors = markers.map(({ events }) => [events[0].at, 0]);
  const colorOf = (events: ChartEvent[]) => (events.some(({ alert }) => alert) ? palette.danger : palette.muted);
  const font = (size: number, weight = 400) => ({ font: `${weight} ${size}px ${palette.font}`, lineHeight: size, verticalAlign: "middle" });

  // One line for each mark, or crowded events would hide the data.
  const opacity = markers.length > 12 ? 0.3 : 0.55;
  const lines = painted([[0, 0]], () =>
    markers.map(({ x, events }) => {
      const points = [plot.margins.top - 3, plot.height - plot.margins.bottom].map((y) => [Math.floor(x) + 0.5, y]);
      return { type: "polyline", shape: { points }, style: { stroke: colorOf(events), lineWidth: 1, lineDash: [2, 3], opacity, fill: "none" } };
    }),
  );
  const marks = painted(anchors, (i) => {
    const [marker, label] = [markers[i], labels[i]];
    if (!marker) return [];
    const { x, y, events } = marker;
    const fill = colorOf(events);
    // An alert has its own shape, so that it is not shown by colour alone. Neither shape may look like "up" or "down".
    const mark = events[0].alert
      ? { type: "polygon", shape: { points: [[x - 5.5, y], [x, y - 5.5], [x + 5.5, y], [x, y + 5.5]] }, style: { fill } }
      : { type: "circle", shape: { cx: x, cy: y, r: 4 }, style: { fill } };
    const count = { text: events.length > 99 ? "…" : String(events.length), x, y: y + 0.5, align: "center", fill: inkOn(fill), ...font(9, 600) };
    return [
      { type: "circle", shape: { cx: x, cy: y, r: radius }, style: { fill: events.length > 1 ? fill : "transparent" } },
      events.length > 1 ? { type: "text", style: count } : mark,
      ...(label ? [{ type: "text", style: { ...label, y, fill: palette.text, ...font(labelSize) } }] : []),
    ];
  });
  const formatter = ({ dataIndex }: { dataIndex: number }) => describeEvents(plot, markers[dataIndex]?.events ?? []);
  return [
    { ...lines, silent: true, tooltip: { show: false }, z: layers.bands },
    { ...marks, id: "events", cursor: "default", tooltip: { trigger: "item", formatter }, z: layers.annotations },
  ] as SeriesOption[];
}

function describeEvents({ chart }: Plot, events: ChartEvent[]): HTMLElement {
  const [first] = events;
  if (first && events.length === 1) {
    const place = { label: chart.x.name, value: describe(chart.x, first.at) };
    return tooltip(first.label ?? "", [place, ...(first.notes?.split("\n") ?? []), linkHint(first.link)]);
  }
  const listed = events.slice(0, mostListed).map(({ label = "", at }) => ({ label, value: describe(chart.x, at) }));
  return tooltip(`${events.length} events`, [...listed, events.length > mostListed ? `and ${events.length - mostListed} more` : ""]);
}
