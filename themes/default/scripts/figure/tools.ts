// The small buttons and menus beside charts and tables.

import { all, html, svg } from "./dom";

const icons = {
  download: "M8 2.5v8M4.8 7.5 8 10.7l3.2-3.2M3 13.5h10",
  columns: "M2.5 3h11v10h-11zM6.2 3v10M9.8 3v10",
  filter: "M2.5 3.5h11L9.3 8.6v4.2l-2.6-1.2v-3z",
  zoomIn: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3 14 14M5 7h4M7 5v4",
  zoomOut: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.3 10.3 14 14M5 7h4",
  previous: "M10 3.5 5.5 8l4.5 4.5",
  next: "M6 3.5 10.5 8 6 12.5",
  first: "M12 3.5 7.5 8l4.5 4.5M4 3.5v9",
  last: "M4 3.5 8.5 8 4 12.5M12 3.5v9",
};

type Icon = keyof typeof icons;

export function icon(name: Icon): SVGElement {
  return svg("svg", { width: 16, height: 16, viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: icons[name] }));
}

/** A button that shows its icon if it has one, and otherwise its label. */
export function tool(label: string, act: () => void, picture?: Icon): HTMLButtonElement {
  const button = picture
    ? html("button", { type: "button", class: "sb-tool", "aria-label": label, title: label }, icon(picture))
    : html("button", { type: "button", class: "sb-tool" }, label);
  button.addEventListener("click", () => {
    if (button.ariaDisabled !== "true") act();
  });
  return button;
}

/** Unlike `disabled`, this leaves the focus on a button that its own click has disabled. */
export function setEnabled(button: HTMLElement, enabled: boolean): void {
  button.setAttribute("aria-disabled", String(!enabled));
}

export function menu(label: string, picture: Icon, items: HTMLElement[], showLabel = false): HTMLDetailsElement {
  const summary = showLabel
    ? html("summary", { class: "sb-tool" }, icon(picture), label)
    : html("summary", { class: "sb-tool", "aria-label": label, title: label }, icon(picture));
  const made = html("details", { class: "sb-menu" }, summary, html("div", {}, ...items));
  const close = () => {
    made.open = false;
    summary.focus();
  };
  made.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  made.addEventListener("click", ({ target }) => target instanceof HTMLButtonElement && close());
  return made;
}

document.addEventListener("click", ({ target }) => {
  for (const open of all<HTMLDetailsElement>(document, ".sb-menu[open]")) {
    if (target instanceof Node && !open.contains(target)) open.open = false;
  }
});

/** Saves a file, named after the figure and block that `source` is in. */
export function save(source: Element, extension: string, content: Blob): void {
  const { id, engine } = source.closest<HTMLElement>(".sb-figure")?.dataset ?? {};
  const key = source.closest<HTMLElement>(".sb-block")?.dataset.key?.replace(/\/1$/, "");
  const name = `${id ?? engine ?? "figure"}-${key ?? ""}`.replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-|-$/g, "");
  saveAs(`${name}.${extension}`, content);
}

export function saveAs(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Says in `host` what went wrong, and in the console too. */
export function showProblem(host: HTMLElement, what: string, error: unknown): void {
  clearProblem(host);
  const reason = error instanceof Error ? error.message : String(error);
  host.append(html("p", { class: "sb-problem", role: "alert" }, `${what}: ${reason}.`));
  console.error(error);
}

export function clearProblem(host: HTMLElement): void {
  host.querySelector(":scope > .sb-problem")?.remove();
}
