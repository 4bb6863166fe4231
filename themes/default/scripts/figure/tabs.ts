// Tabs are chosen by label, once for each depth of a figure, so that a reader who moves from one
// outer tab to the next stays on the same inner one.

import { all } from "./dom";

const steps: Record<string, (at: number, count: number) => number> = {
  ArrowLeft: (at, count) => (at + count - 1) % count,
  ArrowRight: (at, count) => (at + 1) % count,
  Home: () => 0,
  End: (_, count) => count - 1,
};

function tabsOf(group: Element): HTMLElement[] {
  return all(group, ":scope > [role=tablist] > [role=tab]");
}

/** Selects the tabs under `root` that have the labels in `chosen`. */
export function showTabs(root: ParentNode, chosen: readonly string[]): void {
  for (const group of all(root, ".sb-tabs")) {
    const tabs = tabsOf(group);
    const selected = tabs.findIndex((tab) => tab.textContent === chosen[Number(group.dataset.depth)]);
    if (selected < 0) continue;
    tabs.forEach((tab, i) => {
      tab.setAttribute("aria-selected", String(i === selected));
      tab.tabIndex = i === selected ? 0 : -1;
    });
    all(group, ":scope > .sb-panel").forEach((panel, i) => panel.classList.toggle("sb-selected", i === selected));
  }
}

/** Handles the tabs of a body, including those added later, and records the reader's choices in `chosen`. */
export function enableTabs(body: HTMLElement, chosen: string[]): void {
  const choose = ({ target }: Event, step: (at: number, count: number) => number): boolean => {
    const tab = target instanceof Element ? target.closest<HTMLElement>("[role=tab]") : null;
    const group = tab?.closest<HTMLElement>(".sb-tabs");
    if (!tab || !group) return false;
    const tabs = tabsOf(group);
    const next = tabs[step(tabs.indexOf(tab), tabs.length)] ?? tab;
    chosen[Number(group.dataset.depth)] = next.textContent ?? "";
    showTabs(body, chosen);
    next.focus();
    return true;
  };
  body.addEventListener("click", (event) => choose(event, (at) => at));
  body.addEventListener("keydown", (event) => {
    const step = event.altKey || event.metaKey ? undefined : steps[event.key];
    if (step && choose(event, step)) event.preventDefault();
  });
}
