// The bar that stays in view once a reader has changed anything: the author's text may no longer hold.

import { html } from "../figure/dom";
import type { LiveFigure } from "./figure";
import type { Progress } from "./messages";

const mostWarnings = 3;

export class Banner {
  readonly #figures: LiveFigure[];
  readonly #warnings = html("ul", { "aria-live": "polite" });
  readonly #task = html("span");
  readonly #meter = html("progress", { "aria-label": "Progress" });
  readonly #busy = html("p", { class: "sb-busy" }, this.#meter, this.#task);
  readonly #element: HTMLElement;

  constructor(figures: LiveFigure[]) {
    this.#figures = figures;
    const reset = html("button", { type: "button" }, "Reset page");
    reset.addEventListener("click", () => {
      for (const figure of figures) if (figure.isChanged) figure.reset();
    });
    const words = [html("b", {}, "You changed this page."), " Of its text, only the ", html("mark", {}, "marked values"), " follow."];
    this.#element = html("aside", { class: "sb-banner", "aria-label": "Your changes" }, html("p", {}, ...words), reset, this.#warnings, this.#busy);
    this.showProgress();
  }

  show(): void {
    const isChanged = this.#figures.some((figure) => figure.isChanged);
    document.documentElement.toggleAttribute("data-changed", isChanged);
    if (!isChanged) this.#element.remove();
    else if (!this.#element.isConnected) document.body.append(this.#element);
    this.#busy.toggleAttribute("hidden", !this.#figures.some(({ isSlow }) => isSlow));

    const warnings = this.#figures.flatMap(({ broken, name }) => broken.map((sentence) => (this.#figures.length > 1 ? `${name}: ${sentence}` : sentence)));
    if (document.querySelector("[data-stale]")) warnings.unshift("Some results could not be recomputed, and are marked as out of date.");
    const more = warnings.length - mostWarnings;
    if (more > 1) warnings.splice(mostWarnings, more, `${more} more assumptions no longer hold.`);
    if (warnings.join("") !== this.#warnings.textContent) this.#warnings.replaceChildren(...warnings.map((warning) => html("li", {}, warning)));
  }

  showProgress({ task, done, total, inPercent }: Progress = { task: "Computing", done: 0, total: 0 }): void {
    const reached = () => (inPercent ? `${Math.round((100 * done) / total)}%` : `${done.toLocaleString("en")} of ${total.toLocaleString("en")}`);
    const text = total > 0 ? `${task}: ${reached()}` : `${task}…`;
    if (text === this.#task.textContent) return; // any change would make the browser check the page's styles again
    this.#task.textContent = text;
    if (total > 0) this.#meter.value = done / total;
    else this.#meter.removeAttribute("value");
  }
}
