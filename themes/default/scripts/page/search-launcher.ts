// Opens search from a button or the "/" key. Search itself is loaded on first use.

import { loadAsset } from "../shared/load";

interface SearchHost {
  shardbookSearch?: { open(typed: string, enter?: KeyboardEvent): void };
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

let opening = false;

/** Keeps what is typed while search loads, Enter included, and hands it over. Escape cancels. */
async function open(): Promise<void> {
  if (opening) return;
  opening = true;
  const typed: string[] = [];
  let enter: KeyboardEvent | undefined;
  const listening = new AbortController();
  const keep = (event: KeyboardEvent) => {
    const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey); // AltGr is Ctrl and Alt
    if (event.key === "Escape") listening.abort();
    else if (enter) return;
    else if (event.key === "Enter" && typed.length > 0) enter = event;
    else if (event.key === "Backspace") typed.pop();
    else if ([...event.key].length === 1 && !isShortcut) typed.push(event.key);
    else return;
    event.preventDefault();
  };
  window.addEventListener("keydown", keep, { capture: true, signal: listening.signal });
  try {
    await loadAsset("search");
    if (!listening.signal.aborted) (window as SearchHost).shardbookSearch?.open(typed.join(""), enter);
  } finally {
    listening.abort();
    opening = false;
  }
}
