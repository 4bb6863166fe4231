// A <button data-copy> copies the <pre> beside it. Code blocks are given such a button.

const confirmationMs = 1600;

export function enableCopying(): void {
  for (const block of document.querySelectorAll(".code")) {
    if (block.querySelector("[data-copy]")) continue;
    const button = document.createElement("button");
    button.type = "button";
    button.dataset.copy = "";
    button.textContent = "Copy";
    block.append(button);
  }
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element ? target.closest<HTMLElement>("button[data-copy]") : null;
    const source = button?.parentElement?.querySelector("pre");
    if (button && source) void copy(source).then((copied) => report(button, copied));
  });
}

async function copy(source: HTMLElement): Promise<boolean> {
  try {
    // Without the last line break, a pasted command waits for Enter.
    await navigator.clipboard.writeText((source.textContent ?? "").replace(/\n$/, ""));
    return true;
  } catch {
    // The clipboard API is missing over plain HTTP. If this fails too, the text stays selected.
    getSelection()?.selectAllChildren(source);
    const copied = document.execCommand("copy");
    if (copied) getSelection()?.removeAllRanges();
    return copied;
  }
}

function report(button: HTMLElement, copied: boolean): void {
  if (button.dataset.copy) return;
  const label = [...button.childNodes];
  button.setAttribute("aria-live", "polite");
  button.dataset.copy = copied ? "done" : "failed";
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => {
    button.dataset.copy = "";
    button.replaceChildren(...label);
  }, confirmationMs);
}
