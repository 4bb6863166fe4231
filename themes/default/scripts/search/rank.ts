// Finds the pages that have every term of a query, best first.

import { eachPosting, type Index } from "./files";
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

/** Scores one term in each document. Rare terms count for a little more. */
async function scoreTerm(index: Index, wanted: Wanted, maxFiles: number) {
  const { found, complete } = await index.terms(wanted, maxFiles);
  const weights = new Float32Array(index.size);
  for (const [term, postings] of found) {
    const worth = term === wanted.term ? 1 : prefixWorth;
    eachPosting(postings, (document, weight) => {
      weights[document] = Math.max(weights[document] ?? 0, weight * worth);
    });
  }
  const rarity = 1 + Math.log(index.size / Math.max(1, weights.filter(Boolean).length)) / 4;
  return { complete, scoreIn: (document: number) => (weights[document] ?? 0) * rarity };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

export async function rank(index: Index, query: Wanted[]): Promise<Ranking> {
  const used = query.slice(0, maxFilesPerQuery);
  const maxFiles = Math.min(maxFilesPerTerm, Math.floor(maxFilesPerQuery / used.length));
  const terms = await Promise.all(used.map((wanted) => scoreTerm(index, wanted, maxFiles)));
  const scoreOf = (document: number) => sum(terms.map(({ scoreIn }) => scoreIn(document)));

  const matches = index.pages
    .filter((parts) => terms.every(({ scoreIn }) => parts.some(scoreIn)))
    .map((parts) => ({
      score: sum(terms.map(({ scoreIn }) => Math.max(...parts.map(scoreIn)))),
      document: parts.reduce((best, part) => (scoreOf(part) > scoreOf(best) ? part : best)),
    }));
  return {
    documents: matches.toSorted((a, b) => b.score - a.score).map((match) => match.document),
    complete: terms.every((term) => term.complete),
  };
}
