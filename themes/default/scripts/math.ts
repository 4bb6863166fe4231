// Renders the page's TeX with KaTeX. Without KaTeX, the TeX stays as it was typed.

import type KaTeX from "katex";

declare global {
  interface Window {
    katex?: typeof KaTeX;
  }
}

/** Keeps \rule{9999em}{9999em} and similar commands from covering the page. */
const largestSizeEm = 50;

function typeset(katex: typeof KaTeX, element: HTMLElement): void {
  const tex = element.textContent ?? "";
  const displayMode = element.classList.contains("math-display");
  try {
    katex.render(tex, element, { displayMode, trust: false, strict: "ignore", maxSize: largestSizeEm });
    element.classList.add("math-set");
  } catch (error) {
    const reason = document.createElement("small");
    reason.textContent = error instanceof katex.ParseError ? error.rawMessage : String(error);
    element.replaceChildren(tex, " ", reason);
    element.classList.add("math-error");
  }
  if (displayMode) element.tabIndex = 0; // a long formula scrolls, also by keyboard
}

if (window.katex) {
  for (const element of document.querySelectorAll<HTMLElement>(".math")) typeset(window.katex, element);
}
