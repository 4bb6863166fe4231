// Keeps what the reader sees where it is, while the page changes and when it is loaded again.

/** Where a link to a heading puts it, in pixels from the top of the window. */
export function readingLine(): number {
  return Number.parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) || 0;
}

/**
 * Runs a change to an element's height. If the element ends above the reading line, what follows
 * it stays still. Browsers do this only for elements wholly out of view, and Safari not at all.
 */
export function keepingPlace(element: Element, change: () => void): void {
  const { bottom } = element.getBoundingClientRect();
  const isAbove = scrollY > 0 && bottom <= readingLine();
  change();
  // Measuring again forces a layout.
  const moved = isAbove ? element.getBoundingClientRect().bottom - bottom : 0;
  if (moved !== 0) scrollBy({ top: moved, behavior: "instant" });
}

/**
 * Gives what `current` gave when the reader left this page, if they came back by a reload or by
 * the Back button. It is kept as JSON, in this tab only.
 */
export function remembered<Value>(name: string, current: () => Value): Value | undefined {
  const key = () => `shardbook:${location.pathname}:${name}`;
  addEventListener("pagehide", () => {
    try {
      sessionStorage.setItem(key(), JSON.stringify(current()));
    } catch {
      // Storage is full or forbidden, so the page will start afresh.
    }
  });
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  try {
    const stored = visit?.type === "reload" || visit?.type === "back_forward" ? sessionStorage.getItem(key()) : null;
    return stored === null ? undefined : (JSON.parse(stored) as Value);
  } catch {
    return undefined;
  }
}
