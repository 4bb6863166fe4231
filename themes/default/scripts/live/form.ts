// Reads a form's fields, and brings the form up to date with the HTML that the engine writes for it.

import { all } from "../figure/dom";

export type Control = HTMLInputElement | HTMLSelectElement;

export function isControl(target: unknown): target is Control {
  return target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
}

/** Gives the value of a control's field as the command line would take it. */
export function readField(field: HTMLElement, touched: Control): string {
  const controls = all<Control>(field, "[name]");
  if (field.matches(".sb-chips")) return listText(all<HTMLInputElement>(field, "input:checked").map(({ value }) => value));
  const [holder = touched] = controls;
  if (holder !== touched) fillIn(holder, touched);
  if (holder instanceof HTMLInputElement && holder.type === "checkbox") return String(holder.checked);
  return holder.value;
}

/** Passes on the value of a slider, or of a list of examples. */
function fillIn(holder: Control, helper: Control): void {
  const { rest } = helper.dataset;
  holder.value = rest !== undefined && Number(rest) === Number(helper.value) ? "" : helper.value;
}

function listText(items: string[]): string {
  return items.length > 0 && items.every((item) => /^[\w.+-]+$/.test(item)) ? items.join(",") : JSON.stringify(items);
}

/** Changes only what differs, so that the focus, a drag and a half-made click all survive. */
export function updateForm(controls: HTMLElement, markup: string): void {
  const template = document.createElement("template");
  template.innerHTML = markup;
  updateChildren(controls, template.content);
}

function keyOf(node: Node): string {
  if (!(node instanceof HTMLElement)) return node.nodeName;
  return [node.nodeName, node.classList[0], node.dataset.field, node.id, node.getAttribute("type"), node.getAttribute("aria-label")].join();
}

function updateChildren(shown: Node, wanted: Node): void {
  const unused = [...shown.childNodes];
  const children = Array.from(wanted.childNodes, (child) => {
    const key = keyOf(child);
    const at = unused.findIndex((old) => keyOf(old) === key);
    const [kept] = at < 0 ? [] : unused.splice(at, 1);
    if (kept) update(kept, child);
    return kept ?? child;
  });
  for (const old of unused) old.remove();
  children.forEach((child, i) => {
    if (shown.childNodes[i] !== child) shown.insertBefore(child, shown.childNodes[i] ?? null);
  });
}

function update(shown: Node, wanted: Node): void {
  if (!(shown instanceof HTMLElement && wanted instanceof HTMLElement)) {
    if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const value = isControl(wanted) ? wanted.value : "";
  if (!shown.matches(".sb-bar")) updateChildren(shown, wanted);
  if (!isControl(shown) || shown.type === "file") return;
  if (shown instanceof HTMLInputElement && shown.type === "checkbox") shown.checked = wanted.hasAttribute("checked");
  else if (shown.value !== value && !shown.matches("input:focus:not([type=range])")) shown.value = value;
}
