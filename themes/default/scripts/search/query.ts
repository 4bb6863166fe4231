// Reads a query: its words with their other forms, its pairs such as tp=8, and its phrases.

import { isUnspaced, tokenize, words, type Token } from "./tokenize";

/** One thing that a page must have. */
export interface Wanted {
  term: string;
  /** Whether longer terms that start with it also match. */
  isPrefix: boolean;
  /** Whether it is in quotes, and so must not be corrected. */
  isQuoted?: boolean;
  /** Other terms that match, each with its score relative to the term itself. */
  variants: Map<string, number>;
  /** The words of a phrase, which the index does not have as one term. */
  phrase?: string[];
}

export interface Query {
  /** What is looked up in the index: every word, those of phrases included. */
  required: Wanted[];
  /** What a result marks: the phrases, and the words outside them. */
  shown: Wanted[];
  /** The term under which the index has a definition of the whole query. */
  name: string;
}

const prefixWorth = 0.6;
const formWorth = 0.7;
const joinedWorth = 0.9;
/** Words that stand together in the query count for more where a hyphen joins them. */
const compoundWorth = 1.3;

/** The quotes of tp = "8" belong to the pair. */
const quoted = /(?<![=[,]\s*)(?<=^|\s)["“”„]([^"“”]+)["“”]/g;

const endings: [RegExp, string][] = [
  [/(?<=..[^s])s$/, ""],
  [/(?<=.(?:s|x|z|ch|sh))es$/, ""],
  [/(?<=..)ies$/, "y"],
  [/(?<=.[^aeiou])y$/, "ies"],
  [/(?<=...)ices$/, "ex"],
  [/(?<=...)ices$/, "ix"],
  [/(?<=...)[ei]x$/, "ices"],
  [/(?<=..s)es$/, "is"],
  [/(?<=..s)is$/, "es"],
  [/(?<=^[a-z]{2,}[^s])$/, "s"],
];

/** Adds an English word's singular or plural, and each form as it is written with hyphens. */
export function addForms(wanted: Wanted, word: string, worth: number): void {
  const forms = endings.filter(([ending]) => ending.test(word)).map(([ending, other]) => word.replace(ending, other));
  for (const form of [word, ...forms]) {
    const formsWorth = form === word ? worth : worth * formWorth;
    wanted.variants.set(form, formsWorth);
    if (form.length > 3) wanted.variants.set(`-${form}`, formsWorth * joinedWorth);
  }
}

/** A pair stands for its two words, and tp=8 is not the start of tp=80. */
function readTerms(text: string): Wanted[] {
  const tokens = tokenize(text).filter(({ term }) => !term.startsWith("-"));
  const covers = (outer: Token, inner: Token) =>
    outer.start <= inner.start && inner.end <= outer.end && outer.end - outer.start > inner.end - inner.start;
  const terms = tokens.filter((token) => !tokens.some((other) => covers(other, token)));
  return terms.map(({ term }) => ({ term, isPrefix: !/=[\d.]+$/.test(term), variants: new Map() }));
}

function isWord({ term }: Wanted): boolean {
  return !term.startsWith("=") && !isUnspaced.test(term);
}

/** Lets "all reduce" and "all-reduce" find "allreduce". */
function addCompounds(loose: Wanted[]): void {
  for (const run of loose.flatMap((_, i) => [loose.slice(i, i + 2), loose.slice(i, i + 3)])) {
    const compound = run.map(({ term }) => term).join("");
    if (run.length < 2 || !run.every(isWord) || !/^\D.{3}/.test(compound)) continue;
    for (const wanted of run) {
      addForms(wanted, compound, joinedWorth);
      wanted.variants.set(`-${compound}`, compoundWorth);
    }
  }
}

/** In scripts without spaces, a term is two characters and the next one starts at the second. */
function unit({ term }: Token): string {
  return isUnspaced.test(term) ? (Array.from(term)[0] ?? "") : term;
}

export function nameOf(text: string): string {
  return `:${words(tokenize(text)).map(({ term }) => term).join("")}`;
}

function distinct(all: Wanted[]): Wanted[] {
  return all.filter((wanted, i) => all.findIndex(({ term }) => term === wanted.term) === i);
}

export function parseQuery(typed: string): Query {
  const query = typed.normalize("NFC");
  const loose = readTerms(query.replace(quoted, " "));
  for (const wanted of loose.filter(isWord)) addForms(wanted, wanted.term, 1);
  addCompounds(loose);

  const required: Wanted[] = [];
  const phrases: Wanted[] = [];
  for (const [, text = ""] of query.matchAll(quoted)) {
    const phrase = words(tokenize(text)).map(unit);
    if (phrase.length > 0) phrases.push({ term: phrase.join(" "), isPrefix: false, variants: new Map(), phrase });
    required.push(...readTerms(text).map((wanted) => Object.assign(wanted, { isPrefix: isUnspaced.test(wanted.term), isQuoted: true })));
  }
  return { required: distinct([...required, ...loose]), shown: [...phrases, ...distinct(loose)], name: nameOf(query) };
}

export function starts(wanted: Wanted, term: string): boolean {
  return wanted.isPrefix && term.startsWith(wanted.term);
}

/** How well a term satisfies what is wanted: 1 for itself, and 0 for not at all. */
export function worthOf(term: string, wanted: Wanted): number {
  return term === wanted.term ? 1 : (wanted.variants.get(term) ?? (starts(wanted, term) ? prefixWorth : 0));
}

/** Finds where a text has the words of a phrase in a row, ignoring spaces and punctuation between them. */
export function findPhrase(tokens: Token[], { term, phrase = [] }: Wanted): Token[] {
  const all = words(tokens);
  const units = all.map(unit);
  return all.flatMap(({ start }, i) => {
    const last = all[i + phrase.length - 1];
    if (!last || !phrase.every((word, k) => units[i + k] === word)) return [];
    return [{ term, start, end: last.end - (last.term.length - unit(last).length) }];
  });
}
