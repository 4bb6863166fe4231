// Reads a form's fields, and brings the form up to date with the HTML that the engine writes for it.

import { all } from "../figure/dom";
import { patchAttributes, patchChildren, type Patcher } from "../shared/patch";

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

/** Changes only what differs, so that the focus, a drag and a click in progress all survive. */
export function updateForm(controls: HTMLElement, markup: string): void {
  const template = document.createElement("template");
  template.innerHTML = markup;
  patchChildren(controls, template.content, formPatcher);
}

const formPatcher: Patcher = {
  key: (element) => ["data-field", "id", "type", "aria-label"].map((name) => element.getAttribute(name)).join(),
  update,
};

function update(shown: HTMLElement, wanted: HTMLElement): void {
  // Most fields are as they were, and the browser finds that out much faster than a patch does.
  if (shown.dataset.field !== undefined && shown.isEqualNode(wanted) && all<Control>(shown, "input, select").every(isUntouched)) return;
  patchAttributes(shown, wanted);
  const value = isControl(wanted) ? wanted.value : "";
  if (!shown.matches(".sb-bar")) patchChildren(shown, wanted, formPatcher);
  if (!isControl(shown) || shown.type === "file") return;
  if (shown instanceof HTMLInputElement && shown.type === "checkbox") shown.checked = wanted.hasAttribute("checked");
  else if (shown.value !== value && !shown.matches("input:focus:not([type=range])")) shown.value = value;
}

/** Whether a control holds the value that its HTML gives it. */
function isUntouched(control: Control): boolean {
  if (control instanceof HTMLSelectElement) return control.selectedIndex === (control.querySelector<HTMLOptionElement>("[selected]")?.index ?? 0);
  return control.value === control.defaultValue && control.checked === control.defaultChecked;
}
