// Chooses light or dark. It is inline in the head, so that it runs before the first paint.
// The choice is in <html data-theme>, and a "shardbook:theme" event on document tells of a change.

type Scheme = "light" | "dark";

const storageKey = "shardbook:theme";
const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** What the reader chose, when it differs from the system's scheme. */
let chosen = recall();
let printing = false;

function system(): Scheme {
  return systemIsDark.matches ? "dark" : "light";
}

function recall(): Scheme | undefined {
  try {
    const stored = localStorage.getItem(storageKey);
    return stored === "light" || stored === "dark" ? stored : undefined;
  } catch {
    return undefined;
  }
}

function remember(): void {
  try {
    if (chosen) localStorage.setItem(storageKey, chosen);
    else localStorage.removeItem(storageKey);
  } catch {
    // Without storage the choice lasts for this page.
  }
}

function apply(): void {
  const scheme = printing ? "light" : (chosen ?? system());
  if (root.dataset.theme === scheme) return;
  root.dataset.theme = scheme;
  document.dispatchEvent(new Event("shardbook:theme"));
}

/** Applies a choice made in another tab, or on a page that the reader has come back from. */
function catchUp(): void {
  chosen = recall();
  apply();
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element) || !target.closest("[data-toggle-theme]")) return;
  const wanted = root.dataset.theme === "dark" ? "light" : "dark";
  chosen = wanted === system() ? undefined : wanted;
  remember();
  apply();
});
systemIsDark.addEventListener("change", apply);
addEventListener("storage", ({ key }) => {
  if (key === storageKey) catchUp();
});
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) catchUp();
});
for (const event of ["beforeprint", "afterprint"]) {
  addEventListener(event, () => {
    printing = event === "beforeprint";
    apply();
  });
}
apply();
