// Finds the words of the site that a mistyped word may stand for.

/** Counts the letters that are added, left out, changed or swapped with a neighbour. */
function distance(a: string, b: string): number {
  let [twoBack, oneBack] = [[] as number[], Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const changed = (oneBack[j - 1] ?? 0) + Number(a[i - 1] !== b[j - 1]);
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (twoBack[j - 2] ?? Infinity) + 1 : Infinity;
      row.push(Math.min(changed, swapped, (oneBack[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1));
    }
    [twoBack, oneBack] = [oneBack, row];
  }
  return oneBack[b.length] ?? 0;
}

/** Short words are too much alike, and a name with a digit, such as h200, is no mistake for h100. */
export function mayBeMistyped(term: string): boolean {
  return /^\p{L}{4,}$/u.test(term);
}

/** The nearest words, within one mistake, or two in a long word. */
export function nearestWords(typed: string, vocabulary: string[]): string[] {
  const allowed = typed.length < 8 ? 1 : 2;
  const near = [...new Set(vocabulary.map((term) => term.replace(/^-/, "")))]
    .filter((word) => Math.abs(word.length - typed.length) <= allowed && /^\p{L}+$/u.test(word))
    .map((word) => ({ word, mistakes: distance(typed, word) }))
    .filter(({ mistakes }) => mistakes <= allowed);
  const fewest = Math.min(...near.map(({ mistakes }) => mistakes));
  return near.filter(({ mistakes }) => mistakes === fewest).map(({ word }) => word);
}
