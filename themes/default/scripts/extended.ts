// Tabs and folded boxes work without scripts. This makes tabs of one name switch together, and
// shows what a link points at when it is hidden.

import { remembered } from "./shared/place";

const buttons = () => [...document.querySelectorAll<HTMLInputElement>(".tabs > input")];

/** The button of the tab that a panel belongs to: they stand as button, label, panel. */
function buttonOf(panel: Element): HTMLInputElement | undefined {
  const button = panel.previousElementSibling?.previousElementSibling;
  return button instanceof HTMLInputElement ? button : undefined;
}

function nameOf(button: Element): string {
  return button.nextElementSibling?.textContent?.trim() ?? "";
}

/** Chooses the tabs that have the same name, and keeps this one in its place in the window. */
function chooseAlike(chosen: HTMLInputElement): void {
  const top = () => chosen.parentElement?.getBoundingClientRect().top ?? 0;
  const before = top();
  for (const button of buttons()) {
    if (button.name !== chosen.name && nameOf(button) === nameOf(chosen)) button.checked = true;
  }
  scrollBy({ top: top() - before, behavior: "instant" });
}

function elementNamedBy(hash: string): HTMLElement | null {
  try {
    return document.getElementById(decodeURIComponent(hash.slice(1).split("&")[0] ?? ""));
  } catch {
    return null; // not valid in a URL
  }
}

function reveal(hash: string): void {
  const target = elementNamedBy(hash);
  const wasHidden = target?.getClientRects().length === 0;
  for (let element: Element | null = target; element; element = element.parentElement) {
    const button = element.matches(".tab") ? buttonOf(element) : undefined;
    if (button) button.checked = true;
    if (element instanceof HTMLDetailsElement) element.open = true;
  }
  if (wasHidden) target.scrollIntoView();
}

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.matches(".tabs > input")) chooseAlike(target);
});
// A link to the address that the page already has changes no hash.
document.addEventListener("click", ({ target }) => {
  const link = target instanceof Element ? target.closest("a") : null;
  if (link?.hash && link.href === location.href) reveal(link.hash);
});
addEventListener("hashchange", () => reveal(location.hash));

const keyOf = (button: HTMLInputElement) => `${button.name} ${nameOf(button)}`;
const chosenBefore = remembered("tabs", () => buttons().filter(({ checked }) => checked).map(keyOf));
for (const button of buttons()) if (chosenBefore?.includes(keyOf(button))) button.checked = true;
if (!chosenBefore) reveal(location.hash);

let openedForPrint: HTMLDetailsElement[] = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll<HTMLDetailsElement>("details.alert:not([open])")];
  for (const box of openedForPrint) box.open = true;
});
addEventListener("afterprint", () => {
  for (const box of openedForPrint) box.open = false;
});
