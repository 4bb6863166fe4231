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

/** A field as Go's package live writes it. It has no div inside. */
const fieldMarkup = /(<div class="[^"]*" data-field="(\w+)"[^>]*)>.*?<\/div>/gs;
/** The markup that each field of a form was last given, by name. */
const lastMarkup = new WeakMap<HTMLElement, Map<string, string>>();

/** Changes only what differs, so that the focus, a drag and a click in progress all survive. */
export function updateForm(controls: HTMLElement, markup: string): void {
  const fields = new Map(all(controls, "[data-field]").map((field) => [field.dataset.field, field]));
  const [before, now] = [lastMarkup.get(controls), new Map<string, string>()];
  lastMarkup.set(controls, now);
  const template = document.createElement("template");
  // Most fields are as they were. Parsing them takes longer than all the rest, so they become empty placeholders.
  template.innerHTML = markup.replace(fieldMarkup, (whole, opening: string, name: string) => {
    now.set(name, whole);
    const shown = before?.get(name) === whole ? fields.get(name) : undefined;
    return shown && all<Control>(shown, "input, select").every(isUntouched) ? `${opening} data-same></div>` : whole;
  });
  patchChildren(controls, template.content, formPatcher);
  for (const moved of all(controls, "[data-same]")) moved.replaceWith(fields.get(moved.dataset.field) ?? "");
}

const formPatcher: Patcher = {
  key: (element) => ["data-field", "id", "type", "aria-label"].map((name) => element.getAttribute(name)).join(),
  update,
};

function update(shown: HTMLElement, wanted: HTMLElement): void {
  if (wanted.hasAttribute("data-same")) return;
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
