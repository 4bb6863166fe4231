// The line below a form's fields: help on the current field, and what can be done with the scenario.

import { html } from "../figure/dom";
import { menu, setEnabled, tool } from "../figure/tools";

type Late = string | Promise<string | undefined>;

export interface Actions {
  reset(): void;
  link(): string;
  /** A promise if the engine has not written it yet. */
  directive(): Late;
  download(name: string): void;
}

const confirmationMs = 1600;

export class Bar {
  readonly #actions: Actions;
  readonly #help = html("p", { class: "sb-help", "aria-hidden": "true" }); // each control has it as its title
  readonly #reset: HTMLButtonElement;
  readonly #link: HTMLButtonElement;
  readonly #buttons: HTMLElement;
  #exports: { list: string; menu?: HTMLElement } = { list: "[]" };

  constructor(actions: Actions) {
    this.#actions = actions;
    this.#reset = tool("Reset", () => actions.reset());
    this.#link = copier("Copy link", () => actions.link());
    this.#buttons = html("div", { class: "sb-tools" }, this.#reset, this.#link, copier("Copy as directive", () => actions.directive()));
  }

  /** Fills the place that the form keeps for the bar, if it does. */
  show(controls: HTMLElement, state: { isChanged: boolean; isPrivate: boolean }): void {
    setEnabled(this.#reset, state.isChanged);
    this.#link.hidden = state.isPrivate;
    const place = controls.querySelector<HTMLElement>(".sb-bar");
    if (!place) return;
    if (!place.contains(this.#buttons)) place.append(this.#help, this.#buttons);
    const list = place.dataset.exports ?? "[]";
    if (list === this.#exports.list) return;
    this.#exports.menu?.remove();
    const files = (JSON.parse(list) as string[]).map((name) => tool(name, () => this.#actions.download(name)));
    this.#exports = { list, menu: files.length > 0 ? menu("Export", "download", files, true) : undefined };
    if (this.#exports.menu) this.#buttons.append(this.#exports.menu);
  }

  explain(field: Element | null | undefined): void {
    const described = field?.matches("[title]") ? field : field?.querySelector("[title]");
    this.#help.textContent = described?.getAttribute("title") ?? "";
  }
}

function copier(label: string, text: () => Late): HTMLButtonElement {
  const button = tool(label, () => {
    const wanted = text();
    button.style.minWidth = `${button.offsetWidth}px`;
    if (typeof wanted !== "string") button.textContent = "Copying…";
    void (typeof wanted === "string" ? copy(wanted, button) : copyLate(wanted, button)).then((copied) => {
      button.textContent = copied ? "Copied" : label;
      setTimeout(() => (button.textContent = label), confirmationMs);
    });
  });
  button.setAttribute("aria-live", "polite");
  return button;
}

/** Safari lets a page write to the clipboard only during the click, so it is handed a promise of the text. */
async function copyLate(late: Promise<string | undefined>, button: HTMLElement): Promise<boolean> {
  const blob = late.then((text) => (text === undefined ? Promise.reject(new Error("nothing to copy")) : new Blob([text], { type: "text/plain" })));
  blob.catch(() => undefined); // the figure says why
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    return true;
  } catch {
    const text = await late;
    return text !== undefined && copy(text, button);
  }
}

async function copy(text: string, button: HTMLElement): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // The clipboard API is missing over plain HTTP. If this fails too, the text stays selected.
    const box = html("textarea", { class: "sb-to-copy", readonly: "", rows: text.split("\n").length, "aria-label": "Text to copy" }, text);
    button.closest(".sb-controls")?.after(box);
    box.focus({ preventScroll: true });
    box.select();
    box.addEventListener("blur", () => box.remove(), { once: true });
    const copied = document.execCommand("copy");
    if (copied) button.focus({ preventScroll: true });
    return copied;
  }
}
