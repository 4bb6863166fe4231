// The JSON of a chart or table is either in the page or in a part, a script loaded on demand.

import { loadScript } from "../shared/load";
import { one } from "./dom";

declare global {
  interface Window {
    /** The JSON of the parts that have run, by path. */
    shardbookParts?: Record<string, string>;
  }
}

/** Gives the JSON of a part, which it fetches unless the page has it. */
export async function loadPart(path: string): Promise<string> {
  if (!window.shardbookParts?.[path]) await loadScript(path);
  return window.shardbookParts?.[path] ?? "";
}

export class Source<Data> {
  readonly #part: string | undefined;
  readonly #inline: string;
  #parsed: Data | undefined;

  constructor(owner: Element) {
    const script = one(owner, ":scope > script");
    this.#part = script.dataset.part;
    this.#inline = script.textContent ?? "";
  }

  /** The data, if it is loaded. */
  get data(): Data | undefined {
    const text = this.#part ? window.shardbookParts?.[this.#part] : this.#inline;
    if (text) this.#parsed ??= JSON.parse(text) as Data;
    return this.#parsed;
  }

  /** Loads the data, without parsing it yet. */
  async fetch(): Promise<void> {
    if (this.#part) await loadPart(this.#part);
  }

  async load(): Promise<Data> {
    await this.fetch();
    const { data } = this;
    if (data === undefined) throw new Error("its data is missing");
    return data;
  }

  equals(other: Source<Data>): boolean {
    return this.#part === other.#part && this.#inline === other.#inline;
  }
}
