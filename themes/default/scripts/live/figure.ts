// One live figure: it holds the reader's changes and shows the engine's answers.

import { loadPart } from "../figure/data";
import { html, one } from "../figure/dom";
import { saveAs } from "../figure/tools";
import { Bar } from "./bar";
import { Controls } from "./controls";
import { ask } from "./engine";
import { updateForm } from "./form";
import type { Answer, Changes, Request, Setup } from "./messages";
import { acceptFiles, type Upload } from "./upload";

/** What a figure needs of its page. */
export interface Page {
  figures: LiveFigure[];
  /** Calls the figure's `compute` once the figures above it are done. */
  schedule(figure: LiveFigure): void;
  /** Writes the changes of all figures into the address, and returns it. */
  share(): string;
  /** Does the same after a pause, so that it does not delay the frame that shows a result. */
  shareSoon(): void;
  /** Brings up to date the inline values that cite the figure. */
  cite(figure: LiveFigure): Promise<void>;
  /** Shows, all over the page, what is changed and what is out of date. */
  showState(): void;
}

interface Scenario {
  changes: Changes;
  upload?: Upload;
}

/** Progress is shown only if an answer takes longer than this. */
const slowMs = 400;
/** The blocks that are out of view are computed once the changes pause for this long. */
const restMs = 60;

export class LiveFigure {
  readonly element: HTMLElement;
  /** Its name in a link. */
  readonly key: string;
  readonly #page: Page;
  readonly #panel: HTMLElement;
  readonly #body: HTMLElement;
  readonly #setupText: string;
  readonly #setup: Setup;
  readonly #controls: Controls;
  readonly #bar: Bar;
  readonly #status = html("p", { class: "sb-status", role: "status" });
  readonly #problem = html("p", { class: "sb-error", role: "alert" });
  readonly #staleNote = html("p", { class: "sb-stale" }, html("span", {}, "Out of date: this result could not be recomputed."));
  /** The figure as built, to which it can go back without the engine. */
  readonly #built: Answer;
  #wanted: Scenario = { changes: {} };
  /** The latest scenario that has a form, if not a result. */
  #accepted: Scenario = { changes: {} };
  #shown: { upload?: Upload; outcome?: string; broken?: string[] } = {};
  #directive: string | undefined;
  #computing: AbortController | undefined;
  #slow: number | undefined;
  /** The request for the result shown, while only its blocks in view are up to date. */
  #partial: Request | undefined;
  #rest: number | undefined;
  #isDue = false;
  #isWarm = false;
  #hasFailed = false;

  constructor(script: HTMLElement, element: HTMLElement, page: Page) {
    this.element = element;
    this.#page = page;
    this.#panel = one(element, ".sb-controls");
    this.#body = one(element, ".sb-body");
    this.#setupText = script.textContent ?? "";
    this.#setup = JSON.parse(this.#setupText) as Setup;
    script.remove();
    this.key = element.dataset.id ?? element.id.replace(/^\D*/, "~");
    this.#built = { form: this.#panel.innerHTML, attachment: this.#body.innerHTML };
    this.#controls = new Controls(element, this.key, (changes, isFinal) => {
      const isNew = Object.entries(changes).some(([name, text]) => this.#wanted.changes[name] !== text);
      if (isNew) this.#want({ ...this.#wanted, changes: { ...this.#wanted.changes, ...changes } });
      else if (isFinal) page.share();
    });
    this.#bar = new Bar({
      reset: () => this.reset(),
      link: () => page.share(),
      directive: () => this.#directive ?? this.#askAside({}).then((answer) => answer?.directive),
      download: (name) => void this.#askAside({ export: name }).then((answer) => answer && saveAs(name, new Blob([answer.attachment]))),
    });
    this.showState();
    this.#panel.after(this.#status);
    this.#listen();
  }

  /** Its name for a reader. */
  get name(): string {
    const { id, engine = "" } = this.element.dataset;
    return this.element.querySelector(".sb-head .sb-title")?.textContent || (id ?? engine);
  }

  /** The changes that a link can reproduce, which those made to a reader's own file are not. */
  get shared(): Changes {
    return this.#upload() || this.#setup.waits ? {} : this.#wanted.changes;
  }

  get isChanged(): boolean {
    return this.#wanted.upload !== undefined || Object.keys(this.#wanted.changes).length > 0;
  }

  /** The outcome that it shows, if that differs from the one in the built page. */
  get outcome(): string | undefined {
    return this.#shown.outcome;
  }

  /** The author's assumptions that do not hold for the result shown. */
  get broken(): string[] {
    return this.isStale ? [] : (this.#shown.broken ?? []);
  }

  /** Whether the result shown does not match the controls, and cannot be recomputed. */
  get isStale(): boolean {
    const cannotFollow = this.#lacksData() && this.#built.attachment !== "";
    return this.#hasFailed || this.#followed().some((source) => source.isStale || (cannotFollow && source.outcome !== undefined));
  }

  /** Whether the reader has been waiting for a new result. */
  get isSlow(): boolean {
    return this.element.dataset.computing === "slow" || this.#followed().some((source) => source.isSlow);
  }

  reset(): void {
    this.#want({ changes: {} });
  }

  followLink(changes: Changes): void {
    const isShared = !this.#upload() && !this.#setup.waits;
    if (!isShared || JSON.stringify(changes) === JSON.stringify(this.#wanted.changes)) return;
    this.#panel.querySelector<HTMLElement>(":focus")?.blur(); // a field is not written to while it has the focus
    this.#want({ changes });
  }

  showState(): void {
    this.#bar.show(this.#panel, { isChanged: this.isChanged, isPrivate: this.#upload() !== undefined });
    const isStale = this.isStale && this.#body.hasChildNodes();
    this.element.toggleAttribute("data-stale", isStale);
    this.element.toggleAttribute("data-waiting", this.isSlow);
    this.#body.ariaDisabled = isStale ? "true" : null;
    if (!isStale) this.#staleNote.remove();
    else if (!this.#staleNote.isConnected) this.#body.before(this.#staleNote);
  }

  #listen(): void {
    const on = (types: string[], act: (event: Event) => void) => types.forEach((type) => this.#panel.addEventListener(type, act));
    const fieldOf = (target: unknown) => (target instanceof Element ? target.closest("[data-field]") : null);
    on(["submit"], (event) => event.preventDefault());
    // Unlike pointerover, these events do not fire when the reader only scrolls past.
    on(["pointermove", "pointerdown", "focusin", "dragenter"], () => this.#warm());
    on(["pointerover", "focusin"], ({ target }) => this.#bar.explain(fieldOf(target) ?? this.#panel.querySelector("[data-field]:focus-within")));
    on(["pointerleave", "focusout"], () => this.#bar.explain(this.#panel.querySelector("[data-field]:focus-within")));
    if (!this.#panel.querySelector(".sb-drop")) return;
    acceptFiles(this.element, {
      held: () => ({ files: this.#wanted.upload?.files ?? [], isRead: !this.#hasFailed }),
      accept: (upload) => this.#want({ changes: upload && this.#wanted.upload ? this.#wanted.changes : {}, upload }),
      refuse: (reason) => this.#complain(reason),
    });
  }

  #want(scenario: Scenario): void {
    this.#wanted = scenario;
    this.#refresh();
  }

  #refresh(): void {
    this.#isDue = this.#isWarm = true;
    this.#directive = undefined;
    this.#computing?.abort();
    clearTimeout(this.#rest);
    this.element.dataset.computing ??= "";
    this.#slow ??= setTimeout(() => {
      this.element.dataset.computing = "slow";
      this.#page.showState();
    }, slowMs);
    this.#page.showState();
    this.#page.schedule(this);
  }

  /** Runs the engine once on the unchanged figure, because its first run is much slower than later ones. */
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

  #lacksData(): boolean {
    return this.#setup.waits === true && !this.#upload();
  }

  #isAsBuilt({ changes, upload }: Scenario): boolean {
    return !upload && Object.keys(changes).length === 0 && !this.#followed().some(({ outcome }) => outcome);
  }

  #request(): Request {
    const upload = this.#upload();
    return {
      setup: this.#setupText,
      changes: this.#wanted.changes,
      outcomes: outcomesOf(this.#followed()),
      upload: upload && { ...upload, files: upload.files.map(({ name, size }) => ({ name, size })) },
    };
  }

  #ask(extra: Partial<Request>, superseded?: AbortSignal): Promise<Answer> {
    const upload = this.#upload();
    const request = { ...this.#request(), ...extra };
    // Download the data at the same time as the engine. A failure shows when the engine asks for it.
    if (!upload && this.#setup.data) loadPart(this.#setup.data).catch(() => undefined);
    return ask(request, async () => upload?.files ?? [new Blob([await loadPart(this.#setup.data ?? "")])], superseded);
  }

  /** Asks for an export or the directive's text, and shows an error if that fails. */
  async #askAside(extra: Partial<Request>): Promise<Answer | undefined> {
    const answer = await this.#ask(extra).catch(failure);
    if (!isResult(answer)) this.#complain(answer.problem ?? "Correct the marked values first.");
    return isResult(answer) ? answer : undefined;
  }

  /** Updates what is in view of the figure. If that is up to date, it updates the rest, or only warms up the engine. */
  async compute(): Promise<void> {
    const scenario = { changes: this.#wanted.changes, upload: this.#upload() };
    const isDue = this.#isDue;
    this.#isDue = false;
    const { signal } = (this.#computing = new AbortController());
    if (!isDue) return this.#complete(signal);
    const asked = this.#request();
    const isBuilt = this.#lacksData() || this.#isAsBuilt(scenario);
    const only = isBuilt || scenario.upload !== this.#shown.upload ? undefined : window.shardbookFigure?.blocksInView(this.element);
    let answer = isBuilt ? this.#built : await this.#ask({ only }, signal).catch(failure);
    // A superseded result is still newer than the one shown, and showing it keeps the figure moving while a slider is dragged.
    const isPartial = only !== undefined && isResult(answer) && window.shardbookFigure?.replaceBlocks(this.element, answer.attachment, only) === true;
    if (only && isResult(answer) && !isPartial) answer = await this.#ask(asked, signal).catch(failure);
    if (!signal.aborted) this.#directive = answer.directive;
    if (isResult(answer)) {
      if (!isPartial) window.shardbookFigure?.replaceBody(this.element, answer.attachment);
      this.#setPartial(isPartial ? asked : undefined);
      await this.#noteResult(answer, scenario.upload);
    }
    if (signal.aborted) return;
    this.#settle(answer);
    if (this.#partial) this.#rest = setTimeout(() => this.#page.schedule(this), restMs);
  }

  #setPartial(request: Request | undefined): void {
    this.#partial = request;
    this.element.toggleAttribute("data-partial", request !== undefined);
  }

  /** Asks for the whole of the result that is shown, which may be older than the controls if those have an error. */
  async #complete(signal: AbortSignal): Promise<void> {
    const answer = await this.#ask(this.#partial ?? {}, signal).catch(failure);
    if (signal.aborted) return;
    if (!this.#partial) this.#directive = answer.directive;
    else if (isResult(answer)) window.shardbookFigure?.replaceBody(this.element, answer.attachment);
    else this.#settle({ ...answer, problem: answer.problem ?? "The rest of this result could not be computed." });
    this.#setPartial(undefined);
  }

  async #noteResult({ outcome, broken, changes = {} }: Answer, upload?: Upload): Promise<void> {
    this.#shown = this.#isAsBuilt({ changes, upload }) ? {} : { upload, outcome, broken };
    for (const figure of this.#page.figures) {
      if (figure.#followed().includes(this)) figure.#refresh();
    }
    await this.#page.cite(this);
  }

  /** Updates the form, the errors and the status after the latest request is answered. */
  #settle({ problem, invalid, form, changes = {} }: Answer): void {
    this.#problem.remove();
    if (problem) this.#complain(problem);
    if (problem && this.#wanted.upload && this.#wanted.upload !== this.#accepted.upload) {
      this.#wanted = this.#accepted; // refuse a file that no setting can make readable
    } else if (problem) {
      this.#hasFailed = true;
    } else {
      this.#hasFailed = invalid === true;
      this.#accepted = this.#wanted = { ...this.#wanted, changes };
      if (!this.#controls.isTyping) updateForm(this.#panel, form);
      if (!invalid) this.#status.textContent = this.element.querySelector(".sb-summary")?.textContent ?? "Updated.";
    }
    // Browsers limit how often the address may change, so a drag changes it only as it ends.
    if (!this.#panel.querySelector("[type=range]:active")) this.#page.shareSoon();
    clearTimeout(this.#slow);
    this.#slow = undefined;
    delete this.element.dataset.computing;
    this.#page.showState();
  }

  #complain(message: string): void {
    this.#problem.textContent = message;
    this.#panel.after(this.#problem);
  }
}

/** Gives, by id, the outcomes that differ from the build's. */
export function outcomesOf(figures: LiveFigure[]): Record<string, string> {
  return Object.fromEntries(figures.flatMap(({ key, outcome }) => (outcome ? [[key, outcome]] : [])));
}

function isResult({ invalid, problem }: Answer): boolean {
  return !invalid && !problem;
}

function failure(error: unknown): Answer {
  return { form: "", attachment: "", problem: `This could not be computed: ${error instanceof Error ? error.message : String(error)}.` };
}
