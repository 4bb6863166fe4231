// Reads the files of the index, as generator/internal/search writes them.

import { loadScript } from "../shared/load";
import { satisfies, type Wanted } from "./tokenize";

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
  /** The text lists the parameters of the page's directives. */
  isTerms?: boolean;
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

  /** The entry file keeps its name from build to build, so no cached copy of it will do. */
  static async load(): Promise<Index> {
    return new Index(await read<Entry>("index", `?${Date.now()}`));
  }

  get size(): number {
    return this.#entry.documents;
  }

  /** The terms that satisfy `wanted`, as far as `maxFiles` hold them. The term itself is always among them. */
  async terms(wanted: Wanted, maxFiles: number): Promise<{ found: TermFile; complete: boolean }> {
    const { firstTerms, termFiles } = this.#entry;
    const first = firstTerms.findLastIndex((term) => !isAfter(term, wanted.term));
    const names = termFiles.filter((_, i) => i === first || satisfies(firstTerms[i] ?? "", wanted));
    const files = await Promise.all(names.slice(0, maxFiles).map((name) => read<TermFile>(name)));
    return { found: files.flat().filter(([term]) => satisfies(term, wanted)), complete: names.length <= maxFiles };
  }

  async document(number: number): Promise<SearchDocument> {
    let offset = number;
    const file = this.#entry.textCounts.findIndex((count) => (offset -= count) < 0);
    const found = (await read<SearchDocument[]>(this.#entry.textFiles[file] ?? "")).at(offset);
    if (!found) throw new Error(`the search index lacks document ${number}`);
    return found;
  }
}
