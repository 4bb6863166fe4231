// Shows one page that was found: where it is, and the passage that matches best.

import { html } from "../figure/dom";
import { siteRoot } from "../shared/load";
import type { Passage, SearchDocument } from "./files";
import { findPhrase, nameOf, worthOf, type Query, type Wanted } from "./query";
import { tokenize, type Token } from "./tokenize";

/** In characters: about two lines, with the first match in the first of them even on a phone. */
const snippetLength = 190;
const snippetLead = 36;

interface Match extends Token {
  wanted: Wanted;
}

function findMatches(text: string, query: Wanted[]): Match[] {
  const tokens = tokenize(text);
  const matches = query.flatMap((wanted) => {
    const found = wanted.phrase ? findPhrase(tokens, wanted) : tokens.filter(({ term }) => worthOf(term, wanted) > 0);
    return found.map((token) => ({ wanted, ...token }));
  });
  return matches.toSorted((a, b) => a.start - b.start);
}

/** Counts the matched terms of the query. Whole words count a little more. */
function coverage(matches: Match[]): number {
  const count = (some: Match[]) => new Set(some.map((match) => match.wanted)).size;
  return count(matches) + count(matches.filter((match) => match.term === match.wanted.term)) / 100;
}

function best<Item>(items: Item[], score: (item: Item, place: number) => number): Item | undefined {
  const scores = items.map(score);
  return items[scores.indexOf(Math.max(...scores))];
}

function marked(text: string, matches: Match[], from = 0, to = text.length): (Node | string)[] {
  const parts: (Node | string)[] = [];
  let mark: HTMLElement | undefined;
  let written = from;
  for (const { start, end } of matches) {
    if (end <= written || start >= to) continue;
    if (!mark || start > written) parts.push(text.slice(written, start), (mark = html("mark")));
    mark.append(text.slice(Math.max(start, written), end));
    written = end;
  }
  return [...parts, text.slice(written, to)];
}

/** Moves an offset forward to the start of a word, if one is near, or at least of a character. */
function boundary(text: string, offset: number, limit: number): number {
  if (offset <= 0) return 0;
  const space = text.slice(offset - 1, limit).indexOf(" ");
  if (space >= 0) return offset + space;
  return /[\udc00-\udfff]/.test(text.charAt(offset)) ? offset + 1 : offset;
}

function snippet(text: string, query: Wanted[]): (Node | string)[] {
  const matches = findMatches(text, query);
  const reach = (snippetLength - snippetLead) / 2;
  const anchor = best(matches, ({ start }, i) => coverage(matches.slice(i, i + reach).filter(({ end }) => end <= start + reach)));
  const start = anchor?.start ?? 0;
  const from = boundary(text, start - snippetLead, start);
  const to = boundary(text, from + snippetLength, from + snippetLength + snippetLead);
  return [from > 0 ? "… " : "", ...marked(text, matches, from, to), to < text.length ? " …" : ""];
}

function bestPassage(passages: Passage[], query: Wanted[]): Passage | undefined {
  return best(passages, ({ heading = "", text = "" }) => {
    const inHeading = findMatches(heading, query);
    return coverage([...inHeading, ...findMatches(text, query)]) + coverage(inHeading) / 10;
  });
}

/** Asks the browser to scroll to a row of a table and mark its name. A browser that cannot stops at the section. */
function textFragment({ defines = "", text = "" }: Passage): string {
  const [next] = text.slice(defines.length).trim().split(" ");
  return `:~:text=${encodeText(defines)}${next ? `,-${encodeText(next)}` : ""}`;
}

function encodeText(text: string): string {
  return encodeURIComponent(text).replaceAll("-", "%2D");
}

export function resultLink(found: SearchDocument, { shown: query, name }: Query): HTMLAnchorElement {
  const { title, folder = "", tags = "", passages = [] } = found;
  const highlight = (text: string) => marked(text, findMatches(text, query));
  // Terms that are in the title need not be found in the text. If the title has all of them, the result links to the
  // page itself.
  const inTitle = new Set(findMatches(title, query).map((match) => match.wanted));
  const missing = query.filter((wanted) => !inTitle.has(wanted));
  const definition = missing.length > 0 ? passages.find(({ defines }) => defines && nameOf(defines) === name) : undefined;
  const prose = passages.filter(({ defines }) => !defines);
  const passage = definition ?? (missing.length > 0 ? bestPassage(prose, missing) : prose.find(({ text }) => text));
  const { id, heading = "", text = "", isTerms } = passage ?? {};
  const inSection = id !== undefined && findMatches(`${heading} ${text}`, missing).length > 0;

  const fragment = (inSection ? encodeURIComponent(id) : "") + (definition ? textFragment(definition) : "");
  const label = html("span", { class: "search-title" }, ...highlight(title));
  if (inSection && heading) label.append(html("span", { class: "search-section" }, " › ", ...highlight(heading)));
  const link = html("a", { class: "search-result", href: siteRoot() + found.url + (fragment && `#${fragment}`) }, label);
  if (folder) link.append(html("span", { class: "search-folder" }, ...highlight(folder)));
  if (text) link.append(html("span", { class: isTerms ? "search-text search-terms" : "search-text" }, ...snippet(text, query)));
  if (findMatches(tags, query).length > 0) link.append(html("span", { class: "search-tags" }, "Tags: ", ...highlight(tags)));
  return link;
}
