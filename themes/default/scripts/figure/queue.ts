// Decides when each chart of the page is drawn.

import type { ChartView } from "./chart";

/** How far beyond the screen charts are drawn ahead, in pixels. */
export const ahead = 300;

const views = new Map<Element, ChartView>();
const waiting = new Set<ChartView>();
const postponed = new Set<ChartView>();
const pauseMs = 100;
let pause: number | undefined;

/** Draws or sizes in a later task, one chart to each, so that scrolling and typing go on in between. */
export function schedule(view: ChartView): void {
  if (!views.has(view.element)) return;
  if (waiting.size === 0) setTimeout(drawNext);
  waiting.add(view);
}

/** Schedules a chart that is out of sight once results stop coming, or as soon as the page scrolls. */
export function postpone(view: ChartView): void {
  postponed.add(view);
  clearTimeout(pause);
  pause = setTimeout(resume, pauseMs);
}

function resume(): void {
  postponed.forEach(schedule);
  postponed.clear();
}

/** Those on screen go first. */
function drawNext(): void {
  const [oldest] = waiting;
  const next = [...waiting].find((view) => view.isNear(0)) ?? oldest;
  if (!next) return;
  waiting.delete(next);
  if (waiting.size > 0) setTimeout(drawNext);
  if (next.isNear(ahead)) next.drawIfStale();
  else next.size();
}

function scheduleChanged(entries: { target: Element; isIntersecting?: boolean }[]): void {
  for (const { target, isIntersecting = true } of entries) {
    const view = views.get(target);
    if (view && isIntersecting) schedule(view);
  }
}

const observers = [new IntersectionObserver(scheduleChanged, { rootMargin: `${ahead}px` }), new ResizeObserver(scheduleChanged)];
addEventListener("scroll", resume, { passive: true });
document.addEventListener("shardbook:theme", () => views.forEach(schedule));

export function allCharts(): ChartView[] {
  return [...views.values()];
}

export function enlist(view: ChartView): void {
  views.set(view.element, view);
  for (const observer of observers) observer.observe(view.element);
}

export function dismiss(view: ChartView): void {
  for (const observer of observers) observer.unobserve(view.element);
  views.delete(view.element);
  waiting.delete(view);
}
