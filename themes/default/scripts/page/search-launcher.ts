// Opens search from a button or the "/" key. Search itself is loaded on first use.

import { loadAsset } from "../shared/load";

interface SearchHost {
  shardbookSearch?: { open(): void };
}

export function enableSearch(): void {
  const buttons = document.querySelectorAll("[data-open-search]");
  if (buttons.length === 0) return;
  for (const button of buttons) button.addEventListener("click", () => void open());
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.altKey || takesText(event.target)) return;
    event.preventDefault();
    void open();
  });
}

function takesText(target: EventTarget | null): boolean {
  return target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea, select"));
}

async function open(): Promise<void> {
  await loadAsset("search");
  (window as SearchHost).shardbookSearch?.open();
}
