// Tooltips are built as elements, since ECharts would take a string for HTML.

import { html } from "./dom";

/** A line of small print, or a named value with an optional dot of colour. */
export type TooltipLine = string | { label: string; value?: string; color?: string };

/** What a `tooltip.formatter` returns. Empty lines are left out. */
export function tooltip(title: string, lines: TooltipLine[] = []): HTMLElement {
  const box = html("div", { class: "sb-tooltip" });
  if (title) box.append(html("strong", {}, title));
  for (const line of lines) {
    if (typeof line === "string") {
      if (line) box.append(html("p", {}, line));
      continue;
    }
    const label = html("span", {}, line.label);
    if (line.color) {
      const dot = html("i");
      dot.style.background = line.color;
      label.prepend(dot);
    }
    box.append(html("div", {}, label, html("b", {}, line.value ?? "")));
  }
  return box;
}
