// Reloads a previewed page when it changes, keeping the reader's place.

const { socket = "", header = "", version = "" } = document.currentScript?.dataset ?? {};
const placeKey = `shardbook-place:${location.pathname}`;
const reconnectMs = 1000;

function withStorage(use: (storage: Storage) => void): void {
  try {
    use(sessionStorage);
  } catch {
    // Without storage, the browser's own scroll restoration has to do.
  }
}

async function reloadIfChanged(): Promise<void> {
  const response = await fetch(location.href, { method: "HEAD", cache: "no-store" });
  if (response.headers.get(header) === version) return;
  withStorage((storage) => storage.setItem(placeKey, String(scrollY)));
  location.reload();
}

function listen(): void {
  const connection = new WebSocket(location.origin.replace(/^http/, "ws") + socket);
  // If the preview has stopped, the next connection checks again.
  connection.addEventListener("message", () => void reloadIfChanged().catch(() => connection.close()));
  connection.addEventListener("close", () => setTimeout(listen, reconnectMs));
}

withStorage((storage) => {
  const place = storage.getItem(placeKey);
  if (place === null) return;
  storage.removeItem(placeKey);
  const restore = (): void => scrollTo({ top: Number(place), behavior: "instant" });
  restore();
  addEventListener("load", restore);
});
listen();
