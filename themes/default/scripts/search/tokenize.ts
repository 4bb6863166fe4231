// Finds the terms of a text by the rules of generator/internal/search/tokenize.go; a test there compares the two.

/** A term, and where the text has it. */
export interface Token {
  term: string;
  start: number;
  end: number;
}

const maxTerm = 48;

const letter = String.raw`[\p{L}\p{N}\p{M}]`;
const unspacedBlocks = String.raw`[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\u{20000}-\u{3ffff}]`;
const unspaced = `(?=${letter})${unspacedBlocks}`;
const wordLetter = `(?!${unspacedBlocks})${letter}`;
const pieces = new RegExp(String.raw`${unspaced}(?=(${unspaced})?)|((?:\d\.(?=\d)|${wordLetter})+)`, "gu");
export const isUnspaced = new RegExp(unspaced, "u");
const assignment = /^ *=[ "'[-]*$/;
const ignoredMarks = /[\u0300-\u036f]|[\u05b0-\u05bd]|[\u064b-\u065f]|\u00ad|\ufe0f/g;
const plainLetters: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

function foldCharacter(character: string): string {
  if (character < "\x80") return character.toLowerCase();
  if (isUnspaced.test(character)) return character;
  const bare = character.normalize("NFKD").replace(ignoredMarks, "").toLowerCase();
  return Array.from(bare, (each) => plainLetters[each] ?? each).join("");
}

/** Removes differences of case, accents and character width. `origins` maps positions in the result to positions in the text. */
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
  let joined: { word: string; start: number }[] = []; // the last words, as far as hyphens or underscores join them
  for (const { 0: piece, 1: following = "", 2: word, index: start } of folded.matchAll(pieces)) {
    const end = start + piece.length;
    if (word === undefined) {
      add(piece + following, start, end + following.length);
      continue;
    }
    add(shorten(word), start, end);
    const gap = folded.slice(keyEnd, start);
    if (keyEnd > 0 && assignment.test(gap)) add(`=${shorten(folded.slice(keyStart, keyEnd))}=${shorten(word)}`, keyStart, end);
    joined = [...(gap === "-" || gap === "_" ? joined.slice(-2) : []), { word, start }];
    for (let from = joined.length - 2; from >= 0; from--) {
      const compound = joined.slice(from).map((each) => each.word).join("");
      if (!/^\d/.test(compound)) add(shorten(`-${compound}`), joined[from]?.start ?? start, end);
    }
    if (keyEnd === 0 || gap !== "_") keyStart = start;
    keyEnd = end;
  }
  return tokens;
}

/** Leaves out the terms that are made of several words. */
export function words(tokens: Token[]): Token[] {
  return tokens.filter(({ term }) => !/^[=-]/.test(term));
}
