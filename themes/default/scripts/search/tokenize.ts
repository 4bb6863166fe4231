// Finds the terms of a text by the rules of generator/internal/search/tokenize.go; change the two together.

/** A term, and where the text has it. */
export interface Token {
  term: string;
  start: number;
  end: number;
}

/** One thing that a page must have. */
export interface Wanted {
  term: string;
  /** Whether longer terms that start with it will do. */
  isPrefix: boolean;
}

const maxTerm = 48;

const letter = String.raw`[\p{L}\p{N}\p{M}]`;
const unspacedBlocks = String.raw`[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\u{20000}-\u{3ffff}]`;
const unspaced = `(?=${letter})${unspacedBlocks}`;
const wordLetter = `(?!${unspacedBlocks})${letter}`;
const pieces = new RegExp(String.raw`${unspaced}(?=(${unspaced})?)|((?:\d\.(?=\d)|${wordLetter})+)`, "gu");
const isUnspaced = new RegExp(unspaced, "u");
const assignment = /^ *=[ "'[-]*$/;
const ignoredMarks = /[\u0300-\u036f]|[\u05b0-\u05bd]|[\u064b-\u065f]|\u00ad|\ufe0f/g;
const plainLetters: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

function foldCharacter(character: string): string {
  if (character < "\x80") return character.toLowerCase();
  if (isUnspaced.test(character)) return character;
  const bare = character.normalize("NFKD").replace(ignoredMarks, "").toLowerCase();
  return Array.from(bare, (each) => plainLetters[each] ?? each).join("");
}

/** Takes away case, accents and width. `origins` leads from the result back to the text. */
function fold(text: string): { folded: string; origins: number[] } {
  let folded = "";
  let offset = 0;
  const origins: number[] = [];
  for (const character of text) {
    folded += foldCharacter(character);
    while (origins.length < folded.length) origins.push(offset);
    offset += character.length;
  }
  return { folded, origins };
}

function shorten(word: string): string {
  return word.length <= maxTerm ? word : Array.from(word).slice(0, maxTerm).join("");
}

export function tokenize(text: string): Token[] {
  const { folded, origins } = fold(text);
  const tokens: Token[] = [];
  const add = (term: string, start: number, end: number) =>
    tokens.push({ term, start: origins[start] ?? 0, end: origins[end] ?? text.length });
  let keyStart = 0;
  let keyEnd = 0;
  for (const { 0: piece, 1: following = "", 2: word, index: start } of folded.matchAll(pieces)) {
    const end = start + piece.length;
    if (word === undefined) {
      add(piece + following, start, end + following.length);
      continue;
    }
    add(shorten(word), start, end);
    const gap = folded.slice(keyEnd, start);
    if (keyEnd > 0 && assignment.test(gap)) add(`=${shorten(folded.slice(keyStart, keyEnd))}=${shorten(word)}`, keyStart, end);
    if (keyEnd === 0 || gap !== "_") keyStart = start;
    keyEnd = end;
  }
  return tokens;
}

/** Reads a query. A pair stands for its two words, and tp=8 is not the start of tp=80. */
export function parseQuery(query: string): Wanted[] {
  const tokens = tokenize(query.normalize("NFC"));
  const covers = (outer: Token, inner: Token) =>
    outer.start <= inner.start && inner.end <= outer.end && outer.end - outer.start > inner.end - inner.start;
  const terms = tokens.filter((token) => !tokens.some((other) => covers(other, token))).map(({ term }) => term);
  return [...new Set(terms)].map((term) => ({ term, isPrefix: !/=[\d.]+$/.test(term) }));
}

export function satisfies(term: string, wanted: Wanted): boolean {
  return wanted.isPrefix ? term.startsWith(wanted.term) : term === wanted.term;
}
