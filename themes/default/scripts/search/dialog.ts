// The search dialog: a combobox whose focus stays in the field while the arrow keys choose a result.

import { html } from "../figure/dom";
import { Index } from "./files";
import { parseQuery } from "./query";
import { find, type Found } from "./rank";
import { resultLink } from "./result";

/** Each result that is shown loads a file of text. */
const resultsPerStep = 8;
const typingPauseMs = 90;
const maxQueryLength = 200;

const invitation = "Search titles, text, tags, “a phrase” or a parameter such as tp=8.";
const listID = "sb:search-results";

function countText({ count, complete, hasMore, corrections }: Found): string {
  const pages = `${count.toLocaleString("en")} ${count === 1 ? "page" : "pages"}`;
  const corrected = corrections.length > 0 ? ` with “${corrections.join("”, “")}”` : "";
  if (count > 0) return (complete ? pages : `At least ${pages}`) + corrected;
  if (hasMore) return "The best pages with these words lack the phrase. Show more to look further.";
  return complete ? "No page has all of these words." : "Type more of each word.";
}

function keyHint(keys: string[], action: string): HTMLElement {
  return html("span", {}, ...keys.map((key) => html("kbd", {}, key)), action);
}

export class SearchDialog {
  readonly #field = html("input", {
    type: "text",
    role: "combobox",
    placeholder: "Search",
    maxlength: maxQueryLength,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "go",
    "aria-label": "Search this site",
    "aria-autocomplete": "list",
    "aria-controls": listID,
    "aria-expanded": "false",
  });
  readonly #list = html("div", { id: listID, class: "search-results", role: "listbox", "aria-label": "Results", hidden: "" });
  readonly #more = html("div", { class: "search-more" }, "Show more");
  readonly #status = html("p", { role: "status" }, invitation);
  readonly #dialog = html("dialog", { class: "search", "aria-label": "Search" });

  #index: Promise<Index> | undefined;
  #options: HTMLElement[] = [];
  #selected = 0;
  #wantedResults = resultsPerStep;
  /** Counts searches, so that a slow answer cannot replace a later one. */
  #latest = 0;
  #pause: number | undefined;

  constructor() {
    const close = html("button", { type: "button" }, "Close");
    const hints = [keyHint(["↑", "↓"], "choose"), keyHint(["Enter"], "open"), keyHint(["Esc"], "close")];
    this.#dialog.append(
      html("div", { class: "search-field" }, this.#field, close),
      this.#list,
      html("div", { class: "search-footer" }, this.#status, html("p", { class: "search-keys", "aria-hidden": "true" }, ...hints)),
    );
    document.body.append(this.#dialog);

    this.#field.addEventListener("input", () => this.#onInput());
    this.#field.addEventListener("keydown", (event) => this.#onKey(event));
    // Otherwise the hidden field keeps the focus for a moment, and swallows the next "/".
    this.#dialog.addEventListener("cancel", () => this.#field.blur());
    this.#more.addEventListener("click", () => void this.#showMore());
    this.#list.addEventListener("pointermove", ({ target }) => {
      const place = this.#options.findIndex((option) => option.contains(target as Node));
      if (place >= 0) this.#select(place);
    });
    this.#dialog.addEventListener("click", ({ target, ctrlKey, metaKey }) => {
      const followsLink = (target as Element).closest("a") && !ctrlKey && !metaKey;
      if (target === this.#dialog || target === close || followsLink) this.#dialog.close();
    });
  }

  /** Shows the last query, selected, unless the reader has already typed the start of another, and perhaps pressed Enter. */
  open(typed = "", enter?: KeyboardEvent): void {
    if (this.#dialog.open) return;
    this.#dialog.showModal();
    if (typed) this.#field.value = typed.slice(0, maxQueryLength);
    else this.#field.select();
    this.#index = undefined; // the site may have been rebuilt since the last time
    this.#dialog.ariaBusy = "true";
    void (enter ? this.#follow(enter) : this.#search());
  }

  #onInput(): void {
    this.#latest++;
    this.#selected = 0;
    this.#wantedResults = resultsPerStep;
    this.#dialog.ariaBusy = "true";
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => void this.#search(), typingPauseMs);
  }

  #onKey(event: KeyboardEvent): void {
    if (event.isComposing) return; // the keys belong to an input method
    const count = this.#options.length;
    if (event.key === "Enter") {
      void this.#follow(event);
    } else if ((event.key === "ArrowDown" || event.key === "ArrowUp") && count > 0) {
      this.#select((this.#selected + (event.key === "ArrowDown" ? 1 : count - 1)) % count);
      this.#options[this.#selected]?.scrollIntoView({ block: "nearest" });
    } else {
      return;
    }
    event.preventDefault();
  }

  /** Opens the chosen result of what is in the field now, even if that has not been shown yet. */
  async #follow({ ctrlKey, metaKey }: KeyboardEvent): Promise<void> {
    if (this.#dialog.ariaBusy) await this.#search();
    if (this.#dialog.ariaBusy || !this.#dialog.open) return;
    this.#options[this.#selected]?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, ctrlKey, metaKey }));
  }

  async #showMore(): Promise<void> {
    this.#wantedResults += resultsPerStep;
    this.#field.focus();
    await this.#search();
  }

  async #search(): Promise<void> {
    clearTimeout(this.#pause);
    const search = ++this.#latest;
    this.#dialog.ariaBusy = "true";
    const again = () => {
      this.#index = undefined; // a new build removes the files that the old entry names
      return this.#find();
    };
    const { options, status } = await this.#find()
      .catch(again)
      .catch(() => ({ options: [], status: "The search index could not be loaded. Check the connection and try again." }));
    if (search === this.#latest) this.#show(options, status);
  }

  async #find(): Promise<{ options: HTMLElement[]; status: string }> {
    const index = await (this.#index ??= Index.load());
    const query = parseQuery(this.#field.value);
    if (query.required.length === 0) return { options: [], status: invitation };
    const found = await find(index, query, this.#wantedResults);
    const options: HTMLElement[] = found.documents.map((each) => resultLink(each, query));
    if (found.hasMore) options.push(this.#more);
    return { options, status: countText(found) };
  }

  #show(options: HTMLElement[], status: string): void {
    for (const [place, option] of options.entries()) {
      Object.assign(option, { id: `${listID}-${place}`, role: "option", tabIndex: -1 });
    }
    this.#options = options;
    this.#list.replaceChildren(...options);
    this.#list.hidden = options.length === 0;
    this.#field.ariaExpanded = String(options.length > 0);
    this.#status.textContent = status;
    this.#dialog.ariaBusy = null;
    this.#select(Math.max(0, Math.min(this.#selected, options.length - 1)));
    options[this.#selected]?.scrollIntoView({ block: "nearest" });
  }

  #select(place: number): void {
    this.#selected = place;
    for (const [i, option] of this.#options.entries()) option.ariaSelected = String(i === place);
    this.#field.setAttribute("aria-activedescendant", this.#options[place]?.id ?? "");
  }
}
