// Finds the pages that have every term of a query, best first.

import { eachPosting, type Index, type SearchDocument } from "./files";
import { addForms, findPhrase, worthOf, type Query, type Wanted } from "./query";
import { mayBeMistyped, nearestWords } from "./spelling";
import { tokenize } from "./tokenize";

/** With files of 32 KB, these keep the terms of a query to about half a megabyte. */
const maxFilesPerQuery = 16;
const maxFilesPerTerm = 6;
/** For a word that no page has, this many more files are loaded. They hold the whole vocabulary of a few hundred pages. */
const filesForSpelling = 16;
const maxMistypedWords = 3;
const maxCorrections = 3;
/** The index has no positions, so a phrase is searched for in the text of this many pages for each result that is asked for. */
const pagesReadPerResult = 8;

export interface Found {
  /** One document of each page that is shown: the part that matches best. */
  documents: SearchDocument[];
  count: number;
  /** False if there may be more pages than `count`. */
  complete: boolean;
  hasMore: boolean;
  /** The words that were taken in place of mistyped ones. */
  corrections: string[];
}

/** Scores one term in each document. Rare terms count for a little more. */
async function scoreTerm(index: Index, wanted: Wanted, maxFiles: number) {
  const { found, complete } = await index.terms(wanted, maxFiles);
  const weights = new Float32Array(index.size);
  for (const [term, postings] of found) {
    const worth = worthOf(term, wanted);
    eachPosting(postings, (document, weight) => {
      weights[document] = Math.max(weights[document] ?? 0, weight * worth);
    });
  }
  const rarity = 1 + Math.log(index.size / Math.max(1, weights.filter(Boolean).length)) / 4;
  return { complete, isAbsent: found.length === 0, scoreIn: (document: number) => (weights[document] ?? 0) * rarity };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

/** Adds to each word that no page has the nearest words that some page does have. */
async function correct(index: Index, absent: Wanted[]): Promise<string[]> {
  const mistyped = absent.filter(({ term, isQuoted }) => !isQuoted && mayBeMistyped(term)).slice(0, maxMistypedWords);
  const corrections = mistyped.map(async (wanted) => {
    const vocabulary = await index.termsAround(wanted.term, Math.floor(filesForSpelling / mistyped.length));
    const nearest = nearestWords(wanted.term, vocabulary).slice(0, maxCorrections);
    for (const word of nearest) addForms(wanted, word, 1);
    return nearest;
  });
  return (await Promise.all(corrections)).flat();
}

/** Gives the matching pages, each as the documents that have any of the terms. Both are in order of score. */
async function rank(index: Index, query: Query) {
  const used = query.required.slice(0, maxFilesPerQuery);
  const maxFiles = Math.min(maxFilesPerTerm, Math.floor(maxFilesPerQuery / used.length));
  const scoreAll = () => Promise.all(used.map((wanted) => scoreTerm(index, wanted, maxFiles)));
  const [asTyped, definition] = await Promise.all([scoreAll(), scoreTerm(index, { term: query.name, isPrefix: false, variants: new Map() }, 1)]);
  const corrections = await correct(index, used.filter((_, i) => asTyped[i]?.isAbsent));
  const terms = corrections.length > 0 ? await scoreAll() : asTyped;

  const scorers = terms.flatMap(({ scoreIn }) => [scoreIn, definition.scoreIn]);
  const scoreOf = (document: number) => sum(scorers.map((scoreIn) => scoreIn(document)));
  const pages = index.pages
    .filter((parts) => terms.every(({ scoreIn }) => parts.some(scoreIn)))
    .map((parts) => ({ parts, score: sum(scorers.map((scoreIn) => Math.max(...parts.map(scoreIn)))) }))
    .toSorted((a, b) => b.score - a.score)
    .map(({ parts }) => parts.filter(scoreOf).toSorted((a, b) => scoreOf(b) - scoreOf(a)));
  return { pages, corrections, complete: terms.every((term) => term.complete) };
}

/** The part of a page that has the first phrase, if the page has them all. */
async function partWithPhrases(index: Index, parts: number[], phrases: Wanted[]): Promise<SearchDocument | undefined> {
  const documents = await Promise.all(parts.map((part) => index.document(part)));
  const tokens = documents.map(({ title, tags = "", passages = [] }) =>
    [title, tags, ...passages.flatMap(({ heading = "", text = "" }) => [heading, text])].map(tokenize),
  );
  const places = phrases.map((phrase) => tokens.findIndex((texts) => texts.some((text) => findPhrase(text, phrase).length > 0)));
  return places.includes(-1) ? undefined : documents[places[0] ?? 0];
}

export async function find(index: Index, query: Query, limit: number): Promise<Found> {
  const { pages, corrections, complete } = await rank(index, query);
  const phrases = query.shown.filter(({ phrase }) => phrase);
  if (phrases.length === 0) {
    const documents = await Promise.all(pages.slice(0, limit).map(([best = 0]) => index.document(best)));
    return { documents, count: pages.length, complete, hasMore: pages.length > limit, corrections };
  }
  const readFrom = async (start: number, found: SearchDocument[]): Promise<Found> => {
    const unread = start < pages.length;
    if (!unread || found.length > limit || start >= limit * pagesReadPerResult) {
      return { documents: found.slice(0, limit), count: found.length, complete: complete && !unread, hasMore: unread || found.length > limit, corrections };
    }
    const batch = await Promise.all(pages.slice(start, start + 2 * limit).map((parts) => partWithPhrases(index, parts, phrases)));
    return readFrom(start + batch.length, [...found, ...batch.filter((each) => each !== undefined)]);
  };
  return readFrom(0, []);
}
