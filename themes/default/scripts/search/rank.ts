// Finds the pages that have every term of a query, best first.

import { decodePostings, type Index } from "./files";
import type { Wanted } from "./tokenize";

/** With files of 32 KB, these keep the terms of any query to half a megabyte. */
const maxFilesPerQuery = 16;
const maxFilesPerTerm = 6;

/** What the start of a word is worth beside the whole word. */
const prefixWorth = 0.6;

export interface Ranking {
  /** One document of each page: the part that matches best. */
  documents: number[];
  /** False if a prefix starts more words than a query may load. */
  complete: boolean;
}

/** Scores one term in each document that has it. Rare terms count for more. */
async function scoreDocuments(index: Index, wanted: Wanted, maxFiles: number) {
  const { found, complete } = await index.terms(wanted, maxFiles);
  const scores = new Map<number, number>();
  for (const [term, postings] of found) {
    const worth = term === wanted.term ? 1 : prefixWorth;
    for (const [document, weight] of decodePostings(postings)) raise(scores, document, weight * worth);
  }
  return { scores, complete, rarity: 1 + Math.log(index.size / scores.size) / 4 };
}

function raise(scores: Map<number, number>, key: number, score: number): void {
  scores.set(key, Math.max(scores.get(key) ?? 0, score));
}

export async function rank(index: Index, query: Wanted[]): Promise<Ranking> {
  const used = query.slice(0, maxFilesPerQuery);
  const maxFiles = Math.min(maxFilesPerTerm, Math.floor(maxFilesPerQuery / used.length));
  const terms = await Promise.all(used.map((wanted) => scoreDocuments(index, wanted, maxFiles)));

  const documentScores = new Map<number, number>();
  const pages = new Map<number, { score: number; terms: number; best: number }>();
  for (const { scores, rarity } of terms) {
    const pageScores = new Map<number, number>();
    for (const [document, score] of scores) {
      documentScores.set(document, (documentScores.get(document) ?? 0) + score * rarity);
      raise(pageScores, index.pageOf(document), score * rarity);
    }
    for (const [number, score] of pageScores) {
      const page = pages.get(number) ?? { score: 0, terms: 0, best: number };
      pages.set(number, { ...page, score: page.score + score, terms: page.terms + 1 });
    }
  }
  for (const [document, score] of documentScores) {
    const page = pages.get(index.pageOf(document));
    if (page && score > (documentScores.get(page.best) ?? 0)) page.best = document;
  }

  const matches = [...pages.values()].filter((page) => page.terms === terms.length);
  return {
    documents: matches.toSorted((a, b) => b.score - a.score || a.best - b.best).map((page) => page.best),
    complete: terms.every((term) => term.complete),
  };
}
