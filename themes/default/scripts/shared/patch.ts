// Makes elements on the page match newly parsed ones by changing only what differs. What stays
// needs no new style or layout, and keeps the focus, a drag and its scroll position.

export interface Patcher {
  /** An old and a new element match if they have the same key, tag and first class. */
  key(element: HTMLElement): string;
  /** Updates an element that stays, usually through patchElement. If it returns false, the element is replaced. */
  update(shown: HTMLElement, wanted: HTMLElement): boolean | void;
}

/** Updates every element in the same way. */
export const plainPatcher: Patcher = { key: () => "", update: (shown, wanted) => patchElement(shown, wanted, plainPatcher) };

export function patchElement(shown: HTMLElement, wanted: HTMLElement, patcher: Patcher): void {
  patchAttributes(shown, wanted);
  patchChildren(shown, wanted, patcher);
}

/** What the reader has opened stays open. */
export function patchAttributes(shown: HTMLElement, wanted: HTMLElement): void {
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") shown.removeAttribute(name);
  }
  for (const name of wanted.getAttributeNames()) {
    const value = wanted.getAttribute(name) ?? "";
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
}

/** The children of `wanted` that have no counterpart are moved to `shown`. */
export function patchChildren(shown: Node, wanted: Node, patcher: Patcher): void {
  const keyOf = (node: Node) => (node instanceof HTMLElement ? `${node.nodeName} ${node.className.split(" ", 1)[0]} ${patcher.key(node)}` : node.nodeName);
  const unused = childrenOf(shown);
  const children = childrenOf(wanted).map((child) => {
    const key = keyOf(child);
    const at = unused.findIndex((old) => keyOf(old) === key);
    const old = unused[at];
    if (!old || !update(old, child, patcher)) return child;
    unused.splice(at, 1);
    return old;
  });
  for (const old of unused) old.remove();
  let next = shown.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else shown.insertBefore(child, next);
  }
}

function update(shown: Node, wanted: Node, patcher: Patcher): boolean {
  if (shown instanceof HTMLElement && wanted instanceof HTMLElement) return patcher.update(shown, wanted) !== false;
  if (shown instanceof Element) return shown.isEqualNode(wanted);
  if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
  return true;
}

/** Several times faster than spreading childNodes. */
function childrenOf(parent: Node): ChildNode[] {
  const children = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}
