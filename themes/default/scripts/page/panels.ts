// The sidebar and the outline are columns in a wide window and popovers in a narrow one.

export function managePanels(): void {
  // A site may have emptied the layout that a button opens. CSS could test that with :has(), but would do so at every change of the page.
  for (const opener of document.querySelectorAll(".tool-menu, .tool-outline")) {
    if (!document.querySelector(opener.matches(".tool-menu") ? ".sidebar" : ".outline")) opener.remove();
  }
  for (const panel of document.querySelectorAll<HTMLElement>(".sidebar, .outline")) {
    const close = (): void => {
      if (panel.matches(":popover-open")) panel.hidePopover();
    };
    panel.addEventListener("click", ({ target }) => {
      if (target instanceof Element && target.closest("a")) close();
    });
    panel.addEventListener("toggle", () => revealCurrent(panel));
    // The button that opens a panel is hidden once the window has room for the column.
    const opener = document.querySelector<HTMLElement>(`[popovertarget="${panel.id}"]`);
    addEventListener("resize", () => {
      if (!opener?.offsetWidth) close();
    });
    revealCurrent(panel);
  }
}

/** Scrolls a panel to its current entry if that is out of sight. Unlike scrollIntoView, it never moves the page. */
export function revealCurrent(panel: HTMLElement): void {
  const entry = panel.querySelector("[aria-current]")?.getBoundingClientRect();
  const frame = panel.getBoundingClientRect();
  if (entry && (entry.top < frame.top || entry.bottom > frame.bottom)) {
    panel.scrollTop += entry.top - frame.top - frame.height / 2;
  }
}
