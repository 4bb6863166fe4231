// Fits the labels of a category axis to the room it has.

import { axisHeight, type CategoryLayout, labelMargin } from "./axis";
import { breakLines, lineHeight, shorten, widest, wrap } from "./text";

export interface FittedLabels extends CategoryLayout {
  labels: string[];
  /** The width of the labels beside a vertical axis. For slanted labels, how far they extend left of the first band. */
  reach: number;
}

const gap = 10;
/** Shorter labels, such as "3-1", stay on one line. */
const leastBroken = 7;
const longestSlanted = 130;

/** Labels to the left of rows that are `band` pixels apart. */
export function labelsBeside(categories: readonly string[], band: number, room: number): FittedLabels {
  const lines = Math.max(1, Math.min(3, Math.floor(band / lineHeight)));
  const labels = categories.map((category) => wrap(category, room, lines));
  return { labels, stride: Math.ceil((lineHeight - 1) / band), reach: Math.ceil(widest(labels)) + labelMargin + 1 };
}

/** Horizontal labels under columns that are `band` pixels apart, unless they do not fit. */
export function labelsBelow(categories: readonly string[], band: number): FittedLabels | undefined {
  const broken = (category: string) => (category.length < leastBroken ? category : breakLines(category, band - gap, 2).join("\n"));
  const labels = categories.map(broken);
  if (widest(labels) <= band - gap / 2) {
    const labelsHeight = axisHeight + (labels.some((label) => label.includes("\n")) ? lineHeight : 0);
    return { labels, labelsHeight, reach: 0 };
  }
  // In a run of whole numbers, such as ranks, some labels can be skipped.
  if (categories.every((category) => /^[\d,]+$/.test(category))) {
    return { labels: [...categories], stride: Math.ceil((widest(categories) + gap) / band), labelsHeight: axisHeight, reach: 0 };
  }
  return undefined;
}

export function labelsSlanted(categories: readonly string[], band: number): FittedLabels {
  const labels = categories.map((category) => shorten(category, longestSlanted));
  const slant = (texts: string[]) => Math.ceil(widest(texts) * Math.SQRT1_2);
  return {
    labels,
    rotate: 45,
    stride: Math.ceil((lineHeight * 1.4) / band),
    labelsHeight: slant(labels) + axisHeight,
    reach: Math.max(...labels.slice(0, 8).map((label, i) => slant([label]) + labelMargin - (i + 0.5) * band)),
  };
}
