// Marks the outline's entry for the section being read.

import { revealCurrent } from "./panels";

/** A section is current once its heading is this near the top of the window: a little below where a jump puts it. */
const readingLinePx = 120;

interface Section {
  link: HTMLAnchorElement;
  heading: HTMLElement;
}

export function followReading(): void {
  const outline = document.querySelector<HTMLElement>(".outline");
  if (!outline) return;
  const sections = [...outline.querySelectorAll("a")].flatMap((link) => {
    const heading = document.getElementById(decodeURIComponent(link.hash.slice(1)));
    return heading ? [{ link, heading }] : [];
  });

  let marked: Section | undefined;
  const mark = (): void => {
    const section = current(sections);
    if (section === marked) return;
    marked?.link.removeAttribute("aria-current");
    section?.link.setAttribute("aria-current", "location");
    marked = section;
    revealCurrent(outline);
  };
  for (const event of ["scroll", "resize", "hashchange"]) addEventListener(event, mark, { passive: true });
  mark();
}

function current(sections: Section[]): Section | undefined {
  const top = ({ heading }: Section): number => heading.getBoundingClientRect().top;
  const shown = sections.filter(({ heading }) => !heading.closest("details:not([open])"));
  const atEnd = scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
  // The last headings cannot reach the reading line, so there the one jumped to, or the last, counts.
  if (atEnd) return shown.find((section) => section.heading.matches(":target") && top(section) >= 0) ?? shown.at(-1);
  return shown.findLast((section) => top(section) <= readingLinePx);
}
