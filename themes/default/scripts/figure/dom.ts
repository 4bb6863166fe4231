// Builds elements. Strings become text nodes, never markup.

type Attributes = Record<string, string | number | undefined>;
type Child = Node | string;

function fill<E extends Element>(made: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function all<E extends Element = HTMLElement>(root: ParentNode, selector: string): E[] {
  return [...root.querySelectorAll<E>(selector)];
}

/** Finds an element that the generator always writes. */
export function one<E extends Element = HTMLElement>(root: ParentNode, selector: string): E {
  const found = root.querySelector<E>(selector);
  if (!found) throw new Error(`a figure lacks ${selector}`);
  return found;
}

/** Runs `rebuild`, then gives the focus to the control that took the place of the one that had it. */
export function keepingFocus(root: HTMLElement, rebuild: () => void): void {
  const controls = () => all(root, "button, input, select, summary");
  const focused = document.activeElement;
  const place = focused instanceof HTMLElement && root.contains(focused) ? controls().indexOf(focused) : -1;
  rebuild();
  const heir = document.activeElement === focused ? undefined : controls()[place];
  heir?.focus({ preventScroll: true });
  if (heir instanceof HTMLInputElement && focused instanceof HTMLInputElement && heir.type === "search") {
    heir.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
}
