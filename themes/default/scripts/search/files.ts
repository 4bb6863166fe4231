// Reads the files of the index, as generator/internal/search writes them.

import { loadScript } from "../shared/load";
import { starts, worthOf, type Wanted } from "./query";

/** A page, or one part of a long page. */
export interface SearchDocument {
  url: string;
  title: string;
  folder?: string;
  tags?: string;
  passages?: Passage[];
}

export interface Passage {
  id?: string;
  heading?: string;
  text?: string;
  /** The text lists the parameters of a directive. */
  isTerms?: boolean;
  /** The text is a row of a table, which starts with this name. */
  defines?: string;
}

interface Entry {
  documents: number;
  continued: number[];
  termFiles: string[];
  firstTerms: string[];
  textFiles: string[];
  textCounts: number[];
}

type TermFile = [term: string, postings: string][];

declare global {
  interface Window {
    shardbookSearchFiles?: Record<string, unknown>;
  }
}

async function read<Content>(name: string, query = ""): Promise<Content> {
  await loadScript(`assets/search/${name}.js${query}`);
  const content = window.shardbookSearchFiles?.[name];
  if (!content) throw new Error(`${name}.js is not part of a search index`);
  return content as Content;
}

/** Orders by code point, as Go does. JavaScript's own order differs beyond U+FFFF. */
function isAfter(a: string, b: string): boolean {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return (a.codePointAt(i) ?? -1) > (b.codePointAt(i) ?? -1);
}

const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const digitValues = Array.from({ length: 128 }, (_, code) => digits.indexOf(String.fromCharCode(code)));

/** Postings are pairs of numbers, five bits to a digit: the step to the next document, and a weight. */
export function eachPosting(postings: string, visit: (document: number, weight: number) => void): void {
  let at = 0;
  const next = () => {
    let value = 0;
    for (let shift = 0, digit = 32; digit >= 32; shift += 5) {
      digit = digitValues[postings.charCodeAt(at++)] ?? 0;
      value |= (digit & 31) << shift;
    }
    return value;
  };
  for (let document = 0; at < postings.length; ) visit((document += next()), next());
}

export class Index {
  readonly #entry: Entry;
  /** For each page, the numbers of its documents. */
  readonly pages: number[][] = [];

  private constructor(entry: Entry) {
    this.#entry = entry;
    const continued = new Set(entry.continued);
    for (let document = 0; document < entry.documents; document++) {
      if (continued.has(document)) this.pages.at(-1)?.push(document);
      else this.pages.push([document]);
    }
  }

  /** The entry file keeps its name from build to build, so a cached copy must not be used. */
  static async load(): Promise<Index> {
    return new Index(await read<Entry>("index", `?${Date.now()}`));
  }

  get size(): number {
    return this.#entry.documents;
  }

  #fileOf(term: string): number {
    return Math.max(0, this.#entry.firstTerms.findLastIndex((first) => !isAfter(first, term)));
  }

  async #readTerms(files: number[]): Promise<TermFile> {
    const names = [...new Set(files)].flatMap((file) => this.#entry.termFiles[file] ?? []);
    return (await Promise.all(names.map((name) => read<TermFile>(name)))).flat();
  }

  /** The terms that satisfy `wanted`, from at most about `maxFiles` files. The term itself is always among them. */
  async terms(wanted: Wanted, maxFiles: number): Promise<{ found: TermFile; complete: boolean }> {
    const own = this.#fileOf(wanted.term);
    const files = this.#entry.firstTerms.flatMap((first, i) => (i === own || starts(wanted, first) ? [i] : []));
    const others = new Set([...wanted.variants.keys()].map((term) => this.#fileOf(term)).filter((file) => file !== own));
    const terms = await this.#readTerms([...files.slice(0, maxFiles), ...[...others].slice(0, Math.ceil(maxFiles / 2))]);
    return { found: terms.filter(([term]) => worthOf(term, wanted) > 0), complete: files.length <= maxFiles };
  }

  /** The vocabulary around a term, or all of it if `maxFiles` hold it. */
  async termsAround(term: string, maxFiles: number): Promise<string[]> {
    const own = this.#fileOf(term);
    const nearest = [...this.#entry.termFiles.keys()].toSorted((a, b) => Math.abs(a - own) - Math.abs(b - own));
    return (await this.#readTerms(nearest.slice(0, maxFiles))).map(([each]) => each);
  }

  async document(number: number): Promise<SearchDocument> {
    let offset = number;
    const file = this.#entry.textCounts.findIndex((count) => (offset -= count) < 0);
    const found = (await read<SearchDocument[]>(this.#entry.textFiles[file] ?? "")).at(offset);
    if (!found) throw new Error(`the search index lacks document ${number}`);
    return found;
  }
}
