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

function* decodeNumbers(text: string): Generator<number, undefined> {
  let value = 0;
  let shift = 0;
  for (const character of text) {
    const digit = digits.indexOf(character);
    value |= (digit & 31) << shift;
    shift += 5;
    if (digit < 32) {
      yield value;
      value = shift = 0;
    }
  }
}

export function* decodePostings(postings: string): Generator<[document: number, weight: number]> {
  const numbers = decodeNumbers(postings);
  let document = 0;
  for (const step of numbers) yield [(document += step), numbers.next().value ?? 0];
}

export class Index {
  readonly #entry: Entry;
  readonly #firstParts = new Map<number, number>();

  private constructor(entry: Entry) {
    this.#entry = entry;
    for (const document of entry.continued) this.#firstParts.set(document, this.pageOf(document - 1));
  }

  /** The entry file keeps its name from build to build, so no cached copy of it will do. */
  static async load(): Promise<Index> {
    return new Index(await read<Entry>("index", `?${Date.now()}`));
  }

  get size(): number {
    return this.#entry.documents;
  }

  /** The first document of the page that a document is part of. */
  pageOf(document: number): number {
    return this.#firstParts.get(document) ?? document;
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
