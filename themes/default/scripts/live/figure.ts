// One live figure: what its reader has changed, and the showing of the engine's answers.

import { loadPart } from "../figure/data";
import { all, html, one } from "../figure/dom";
import { saveAs } from "../figure/tools";
import { Bar } from "./bar";
import { ask } from "./engine";
import { isControl, readField, updateForm } from "./form";
import type { Answer, Changes, Request, Setup } from "./messages";
import { acceptFiles, type Upload } from "./upload";

/** What a figure needs of its page. */
export interface Page {
  figures: LiveFigure[];
  /** Has the figure's `compute` called, once those above it are done. */
  schedule(figure: LiveFigure): void;
  /** Puts everyone's changes in the address, and gives it. */
  share(): string;
}

interface Scenario {
  changes: Changes;
  upload?: Upload;
}

/** A field that is empty or half a number for less than this is still being typed in. */
const typingMs = 450;
/** An answer that comes sooner than this shows no sign of the wait. */
const slowMs = 400;

export class LiveFigure {
  readonly element: HTMLElement;
  /** Its name in a link. */
  readonly key: string;
  readonly #page: Page;
  readonly #controls: HTMLElement;
  readonly #setupText: string;
  readonly #setup: Setup;
  readonly #values: HTMLElement[];
  readonly #bar: Bar;
  readonly #status = html("p", { class: "sb-status", role: "status" });
  readonly #problem = html("p", { class: "sb-error", role: "alert" });
  /** The page as built, where the engine lacks the data to compute it. */
  readonly #built: Answer | undefined;
  #wanted: Scenario = { changes: {} };
  #shown: Scenario & { outcome?: string } = { changes: {} };
  #directive: string | undefined;
  #computing: AbortController | undefined;
  #typing: number | undefined;
  #slow: number | undefined;
  #isStale = false;
  #isWarm = false;

  constructor(script: HTMLElement, element: HTMLElement, page: Page) {
    this.element = element;
    this.#page = page;
    this.#controls = one(element, ".sb-controls");
    this.#setupText = script.textContent ?? "";
    this.#setup = JSON.parse(this.#setupText) as Setup;
    script.remove();
    const { id } = element.dataset;
    this.key = id ?? element.id.replace(/^\D*/, "~");
    this.#values = all(document, ".sb-value").filter((value) => id !== undefined && value.dataset.id === id);
    if (this.#setup.waits) {
      const cited = this.#values.map((value) => value.textContent ?? "");
      this.#built = { form: this.#controls.innerHTML, attachment: one(element, ".sb-body").innerHTML, cited };
    }
    this.#bar = new Bar({
      reset: () => this.#want({ changes: {} }),
      link: () => page.share(),
      directive: async () => this.#directive ?? (await this.#askAside({}))?.directive,
      download: (name) => void this.#askAside({ export: name }).then((answer) => answer && saveAs(name, new Blob([answer.attachment]))),
    });
    this.#showBar();
    this.#controls.after(this.#status);
    this.#listen();
  }

  /** The changes that a link can reproduce, which those made to a reader's own file are not. */
  get shared(): Changes {
    return this.#upload() || this.#setup.waits ? {} : this.#wanted.changes;
  }

  followLink(changes: Changes): void {
    const isShared = !this.#upload() && !this.#setup.waits;
    if (!isShared || JSON.stringify(changes) === JSON.stringify(this.#wanted.changes)) return;
    this.#controls.querySelector<HTMLElement>(":focus")?.blur(); // a field is not written to while it has the focus
    this.#want({ changes });
  }

  #listen(): void {
    const on = (types: string[], act: (event: Event) => void) => types.forEach((type) => this.#controls.addEventListener(type, act));
    const fieldOf = (target: unknown) => (target instanceof Element ? target.closest("[data-field]") : null);
    on(["input", "change"], (event) => this.#read(event));
    on(["submit"], (event) => event.preventDefault());
    // Unlike pointerover, these do not come of scrolling past.
    on(["pointermove", "pointerdown", "focusin", "dragenter"], () => this.#warm());
    on(["pointerover", "focusin"], ({ target }) => this.#bar.explain(fieldOf(target) ?? this.#controls.querySelector("[data-field]:focus-within")));
    on(["pointerleave", "focusout"], () => this.#bar.explain(this.#controls.querySelector("[data-field]:focus-within")));
    if (this.#controls.querySelector(".sb-drop")) {
      acceptFiles(this.element, (upload) => this.#want({ changes: {}, upload }), (reason) => this.#complain(reason));
    }
  }

  #read({ target, type }: Event): void {
    if (!isControl(target)) return;
    const field = target.closest<HTMLElement>("[data-field]");
    const name = field?.dataset.field;
    if (!field || !name) return;
    const text = readField(field, target);
    const change = () => {
      this.#typing = undefined;
      if (this.#wanted.changes[name] !== text) this.#want({ ...this.#wanted, changes: { ...this.#wanted.changes, [name]: text } });
      else if (type === "change") this.#page.share();
    };
    clearTimeout(this.#typing);
    if (type === "input" && target.type === "number" && target.value === "") this.#typing = setTimeout(change, typingMs);
    else change();
  }

  #want(scenario: Scenario): void {
    this.#wanted = scenario;
    this.#refresh();
  }

  #refresh(): void {
    this.#isStale = this.#isWarm = true;
    this.#directive = undefined;
    this.#computing?.abort();
    this.element.dataset.computing ??= "";
    this.#slow ??= setTimeout(() => (this.element.dataset.computing = "slow"), slowMs);
    this.#showBar();
    this.#page.schedule(this);
  }

  /** Has the engine compute what is shown already, as its first run is by far its slowest. */
  #warm(): void {
    if (this.#isWarm) return;
    this.#isWarm = true;
    this.#page.schedule(this);
  }

  #followed(): LiveFigure[] {
    return this.#page.figures.filter(({ key }) => this.#setup.follows?.includes(key));
  }

  #upload(): Upload | undefined {
    const source = this.#page.figures.find(({ key }) => key === this.#setup.uploadFrom);
    return this.#wanted.upload ?? (source ? source.#shown.upload : undefined);
  }

  #ask(extra: Partial<Request>, superseded?: AbortSignal): Promise<Answer> {
    const upload = this.#upload();
    const request: Request = {
      setup: this.#setupText,
      changes: this.#wanted.changes,
      outcomes: Object.fromEntries(this.#followed().flatMap((source) => (source.#shown.outcome ? [[source.key, source.#shown.outcome]] : []))),
      upload: upload && { ...upload, files: upload.files.map(({ name, size }) => ({ name, size })) },
      cites: this.#values.map(({ dataset: { name = "", decimals } }) => ({ name, decimals: decimals ? Number(decimals) : undefined })),
      ...extra,
    };
    return ask(request, async () => upload?.files ?? [new Blob([await loadPart(this.#setup.data ?? "")])], superseded);
  }

  /** Asks for something other than a result to show, and says so if there is none. */
  async #askAside(extra: Partial<Request>): Promise<Answer | undefined> {
    const answer = await this.#ask(extra).catch(failure);
    if (answer.invalid || answer.problem) this.#complain(answer.problem ?? "Correct the marked values first.");
    return answer.invalid || answer.problem ? undefined : answer;
  }

  /** Brings the figure up to date or, if it is so, only warms the engine. */
  async compute(): Promise<void> {
    const scenario = { changes: this.#wanted.changes, upload: this.#upload() };
    const isWanted = this.#isStale;
    this.#isStale = false;
    const { signal } = (this.#computing = new AbortController());
    const built = scenario.upload ? undefined : this.#built;
    const answer = (isWanted && built) || (await this.#ask({}, signal).catch(failure));
    if (!signal.aborted) this.#directive = answer.directive;
    if (!isWanted) return;
    // A superseded result is still newer than the one shown, and keeps a dragged slider lively.
    if (!answer.invalid && !answer.problem) this.#showResult(answer, scenario);
    if (!signal.aborted) this.#settle(answer);
  }

  #showResult({ attachment, cited = [], outcome, changes = {} }: Answer, { upload }: Scenario): void {
    this.#shown = { changes, upload, outcome };
    window.shardbookFigure?.replaceBody(this.element, attachment);
    this.#values.forEach((value, i) => (value.textContent = cited[i] ?? ""));
    for (const figure of this.#page.figures) {
      if (figure.#followed().includes(this)) figure.#refresh();
    }
  }

  /** Shows what goes with the answer to the latest request. */
  #settle({ problem, invalid, form, changes = {} }: Answer): void {
    this.#problem.remove();
    if (problem) {
      this.#complain(problem);
      if (this.#wanted.upload && this.#wanted.upload !== this.#shown.upload) this.#wanted = { changes: this.#shown.changes, upload: this.#shown.upload };
    } else {
      this.#wanted = { ...this.#wanted, changes };
      if (this.#typing === undefined) updateForm(this.#controls, form);
      if (!invalid) this.#status.textContent = this.element.querySelector(".sb-summary")?.textContent ?? "Updated.";
    }
    this.#showBar();
    // Browsers bound how often the address may change, so a drag changes it only as it ends.
    if (!this.#controls.querySelector("[type=range]:active")) this.#page.share();
    clearTimeout(this.#slow);
    this.#slow = undefined;
    delete this.element.dataset.computing;
  }

  #showBar(): void {
    const isChanged = this.#wanted.upload !== undefined || Object.keys(this.#wanted.changes).length > 0;
    this.#bar.show(this.#controls, { isChanged, isPrivate: this.#upload() !== undefined });
  }

  #complain(message: string): void {
    this.#problem.textContent = message;
    this.#controls.after(this.#problem);
  }
}

function failure(error: unknown): Answer {
  return { form: "", attachment: "", problem: `This could not be computed: ${error instanceof Error ? error.message : String(error)}.` };
}
