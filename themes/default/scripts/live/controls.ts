// Turns what a reader does in a figure into changes: typing, stepping a number, or taking a proposal.

import { isControl, readField } from "./form";
import { readFragment } from "./fragment";
import type { Changes } from "./messages";

/** Text that is unfinished for less than this is still being typed. */
const typingMs = 450;

export class Controls {
  readonly #change: (changes: Changes, isFinal: boolean) => void;
  #typing: number | undefined;

  /** `change` is told whether the reader has let go of the control. */
  constructor(figure: HTMLElement, key: string, change: (changes: Changes, isFinal: boolean) => void) {
    this.#change = change;
    for (const type of ["input", "change"]) figure.addEventListener(type, (event) => this.#read(event));
    figure.addEventListener("keydown", (event) => {
      const by = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (by && step(event.target, by)) event.preventDefault();
    });
    figure.addEventListener("click", (event) => {
      if (!(event.target instanceof Element)) return;
      const by = event.target.closest<HTMLElement>(".sb-steps > [data-step]")?.dataset.step;
      if (by) step(event.target.closest("[data-field]")?.querySelector("input"), Number(by));
      const proposed = readFragment(event.target.closest("a[href^='#']")?.getAttribute("href") ?? "").changes.get(key);
      if (!proposed) return;
      event.preventDefault();
      change(proposed, true);
    });
  }

  get isTyping(): boolean {
    return this.#typing !== undefined;
  }

  #read({ target, type }: Event): void {
    if (!isControl(target)) return;
    const field = target.closest<HTMLElement>(".sb-controls [data-field]");
    const name = field?.dataset.field;
    if (!field || !name) return;
    const text = readField(field, target);
    const change = () => {
      this.#typing = undefined;
      this.#change({ [name]: text }, type === "change");
    };
    clearTimeout(this.#typing);
    const isUnfinished = field.matches(".sb-pairs") || (target.matches(".sb-numeric") && !/^-?\d+(\.\d+)?$/.test(text));
    if (type === "input" && isUnfinished) this.#typing = setTimeout(change, typingMs);
    else change();
  }
}

/** Adds to a number field, and gives whether it is one. */
function step(input: unknown, by: number): boolean {
  if (!(input instanceof HTMLInputElement && input.matches(".sb-numeric"))) return false;
  // The default value is how the engine read the text, which may be "8k".
  const from = [input.value, input.defaultValue, input.placeholder].map((text) => (text === "" ? NaN : Number(text))).find(Number.isFinite) ?? 0;
  input.value = String(Math.max(Number((from + by).toPrecision(15)), Number(input.dataset.min ?? -Infinity)));
  input.dispatchEvent(new Event("change", { bubbles: true }));
  return true;
}
