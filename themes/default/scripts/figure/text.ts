// Measures and fits the text of charts, so that margins are exact and nothing is cut off.

import { currentPalette } from "./palette";

export const fontSize = 12;
/** The font size of labels inside a plot. */
export const labelSize = 11;
/** Give free-standing text a line height: ECharts would take it from a letter that many systems have no font for. */
export const lineHeight = 15;

const pen = document.createElement("canvas").getContext("2d");
let penFont = "";

export function textWidth(text: string, size = fontSize, weight = 400): number {
  if (!pen) return text.length * size * 0.6;
  const font = `${weight} ${size}px ${currentPalette().font}`;
  if (font !== penFont) pen.font = penFont = font;
  return pen.measureText(text).width;
}

/** The width of the widest line of any of the texts. */
export function widest(texts: readonly string[], size = fontSize): number {
  return texts.flatMap((text) => text.split("\n")).reduce((most, line) => Math.max(most, textWidth(line, size)), 0);
}

/** Fits text on one line by leaving out its middle, since names often differ only at an end. */
export function shorten(text: string, width: number, size = fontSize): string {
  const whole = textWidth(text, size);
  if (whole <= width) return text;
  const letters = [...text];
  for (let kept = Math.floor((letters.length * width) / whole); kept > 1; kept--) {
    const short = `${letters.slice(0, Math.ceil(kept / 2)).join("")}…${letters.slice(-Math.floor(kept / 2)).join("")}`;
    if (textWidth(short, size) <= width) return short;
  }
  return "…";
}

/** Breaks text after spaces and punctuation into at most `most` lines, which may still be too wide. */
export function breakLines(text: string, width: number, most: number): string[] {
  const lines: string[] = [];
  let line = "";
  for (const word of text.match(/[^\s/_-]*[\s/_-]*/g) ?? []) {
    if (line && word && lines.length < most - 1 && textWidth((line + word).trimEnd()) > width) {
      lines.push(line.trimEnd());
      line = "";
    }
    line += word;
  }
  return [...lines, line.trimEnd()];
}

/** Fits text in a box of `most` lines. */
export function wrap(text: string, width: number, most: number): string {
  return breakLines(text, width, most).map((line) => shorten(line, width)).join("\n");
}
