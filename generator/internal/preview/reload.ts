// Brings a previewed page up to date. It replaces just the blocks of the article that changed.
// If anything else did, it reloads, and the theme restores the reader's place and choices.

const { socket = "", header = "", base = "/", version: firstVersion = "" } = document.currentScript?.dataset ?? {};
const reconnectMs = 1000;
/** The theme's scripts set these up only as the page loads. */
const scripted = "script, .sb-figure, .math, .diagram, .tabs, template, .sb-value[data-follows], .code, h1, h2, h3, h4, h5, h6";

/** A page as the server sent it, before any script changed it. */
interface Sent {
  /** Everything but the article and the overlay. */
  frame: string;
  blocks: Node[];
  overlay: Element | null;
}

function read(page: Document): Sent {
  const [head, body] = [page.head.cloneNode(true) as HTMLElement, page.body.cloneNode(true) as HTMLElement];
  const blocks = [...(body.querySelector("article")?.childNodes ?? [])];
  const overlay = body.querySelector(".sb-overlay");
  // A description follows the first paragraph, and shows nowhere.
  const unseen = head.querySelectorAll("meta[name=description], meta[property]");
  for (const node of [...blocks, ...unseen, overlay, body.querySelector("script[data-socket]")]) node?.remove();
  return { frame: head.innerHTML + body.className + body.innerHTML.trim(), blocks, overlay };
}

// This script runs before the theme's, which are deferred.
let version = firstVersion;
let sent = read(document);
/** A site's own scripts may work on the article as it loads. The theme has one inline script, beside this one. */
const hasOwnScripts = [...document.scripts].filter(({ src, type }) => type !== "application/json" && !src.includes("/assets/")).length > 2;
let shown: ChildNode[] = [...(document.querySelector("article")?.childNodes ?? [])];

const markupOf = (node: Node) => (node instanceof Element ? node.outerHTML : `${node.nodeName} ${node.textContent}`);
const holds = (node: Node, selector: string) => node instanceof Element && (node.matches(selector) || node.querySelector(selector) !== null);
const figures = () => (window as { shardbookFigure?: { replaceBody(figure: Node, markup: string): void } }).shardbookFigure;

/** Blocks with the same key stand for each other. A figure without controls may have a new result. */
function keyOf(block: Node): string {
  const isPlainFigure = block instanceof Element && block.matches(".sb-figure:not(.sb-failed):has(> .sb-controls:empty)");
  return isPlainFigure && figures() ? markupOf(block).split('<div class="sb-body">')[0] ?? "" : markupOf(block);
}

/** For each new block, the index of the old one that it stands for, or -1. */
function match(before: string[], after: string[]): number[] {
  let sameEnd = 0;
  while (sameEnd < Math.min(before.length, after.length) && before.at(-1 - sameEnd) === after.at(-1 - sameEnd)) sameEnd++;
  const unused = new Map<string, number[]>();
  before.slice(0, before.length - sameEnd).forEach((key, i) => unused.get(key)?.push(i) ?? unused.set(key, [i]));
  return after.map((key, i) => (i >= after.length - sameEnd ? i + before.length - after.length : (unused.get(key)?.shift() ?? -1)));
}

/** Tells whether the page could be brought up to date without a reload. */
function patch(next: Sent): boolean {
  const article = document.querySelector("article");
  if (hasOwnScripts || next.frame !== sent.frame || shown.some((node) => node.parentNode !== article)) return false;
  const origins = match(sent.blocks.map(keyOf), next.blocks.map(keyOf));
  const kept = new Set(origins);
  const changed = [...sent.blocks.filter((_, i) => !kept.has(i)), ...next.blocks.filter((_, i) => origins[i] === -1)];
  if (changed.some((block) => holds(block, scripted))) return false;

  const inView = shown.filter((node, i): node is Element => kept.has(i) && node instanceof Element && node.getBoundingClientRect().bottom > 0);
  const landmark = inView.find((block) => block.getBoundingClientRect().top >= 0 && block.getBoundingClientRect().top < innerHeight) ?? inView[0];
  const top = scrollY > 0 ? landmark?.getBoundingClientRect().top : undefined;
  for (const [i, node] of shown.entries()) if (!kept.has(i)) node.remove();
  let previous: ChildNode | undefined;
  shown = next.blocks.map((block, i) => {
    const origin = origins[i] ?? -1;
    const node = shown[origin] ?? (document.importNode(block, true) as ChildNode);
    const isInOrder = node.isConnected && (!previous || previous.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING);
    if (!isInOrder) article?.insertBefore(node, previous ? previous.nextSibling : article.firstChild);
    if (block instanceof Element && origin >= 0 && !block.isEqualNode(sent.blocks[origin] ?? null)) {
      figures()?.replaceBody(node, block.querySelector(".sb-body")?.innerHTML ?? "");
    }
    return (previous = node);
  });
  if (landmark && top !== undefined) scrollBy({ top: landmark.getBoundingClientRect().top - top, behavior: "instant" });

  if (next.overlay?.outerHTML !== sent.overlay?.outerHTML) {
    document.querySelector(".sb-overlay")?.remove();
    if (next.overlay) document.body.append(document.importNode(next.overlay, true));
  }
  sent = next;
  return true;
}

/** A version is the page's own, then that of the images and other files that it shows. */
const filesOf = (whole: string | null) => whole?.split("-")[1];

async function update(newBase: string): Promise<void> {
  if (newBase !== base && location.pathname.startsWith(base)) {
    history.replaceState(history.state, "", newBase + location.pathname.slice(base.length) + location.search + location.hash);
    return location.reload();
  }
  const ask = (method: string) => fetch(location.href, { method, cache: "no-store" });
  if ((await ask("HEAD")).headers.get(header) === version) return;
  const response = await ask("GET");
  const [latest, next] = [response.headers.get(header), read(new DOMParser().parseFromString(await response.text(), "text/html"))];
  if (latest && filesOf(latest) === filesOf(version) && patch(next)) version = latest;
  else location.reload();
}

function listen(): void {
  const connection = new WebSocket(location.origin.replace(/^http/, "ws") + socket);
  let updating = Promise.resolve();
  // One at a time, so that an older answer never follows a newer. If the preview has stopped, the next connection checks again.
  connection.addEventListener("message", ({ data }) => (updating = updating.then(() => update(String(data))).catch(() => connection.close())));
  connection.addEventListener("close", () => setTimeout(listen, reconnectMs));
}

addEventListener("DOMContentLoaded", listen);
