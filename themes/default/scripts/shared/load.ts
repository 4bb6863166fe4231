// Loads what a page needs only later. Everything is a classic script, because fetch and modules
// fail in a page opened from disk. The page's head says where things are, in <meta> elements.

/** The bundles and libraries that are loaded on demand. */
export type AssetName = "echarts" | "mermaid" | "search" | "engine" | `engine-${string}`;

declare global {
  interface Window {
    /** Every bundle has its own copy of this module, so they share what is loading here. */
    shardbookLoading?: Map<string, Promise<void>>;
  }
}

function setting(name: string): HTMLMetaElement | null {
  return document.querySelector(`meta[name="shardbook:${name}"]`);
}

/** The absolute URL of the top of the site, ending in a slash. */
export function siteRoot(): string {
  return new URL(setting("root")?.content || "./", document.baseURI).href;
}

/** Runs a script of the site, once. The path is URL-escaped. A failed load may be tried again. */
export function loadScript(pathFromSiteRoot: string): Promise<void> {
  return load(new URL(pathFromSiteRoot, siteRoot()).href);
}

/** The parts of the engine that this page has, one for each kind of analysis with controls. */
export function engineParts(): AssetName[] {
  const settings = document.querySelectorAll<HTMLMetaElement>('meta[name^="shardbook:engine-"]');
  return [...settings].map(({ name }) => name.replace("shardbook:", "") as AssetName);
}

/** The absolute URL of a bundle or library, unless the page has it inline or not at all. */
export function assetAddress(name: AssetName): string | undefined {
  const path = setting(name)?.content;
  return path ? new URL(path, document.baseURI).href : undefined;
}

/** Runs a bundle or library, once. It resolves at once if the page has it inline. */
export function loadAsset(name: AssetName): Promise<void> {
  const asset = setting(name);
  if (!asset) return Promise.reject(new Error(`this page was built without ${name}`));
  const address = assetAddress(name);
  return address ? load(address, asset.dataset.integrity) : Promise.resolve();
}

function load(url: string, integrity?: string): Promise<void> {
  const loading = (window.shardbookLoading ??= new Map<string, Promise<void>>());
  let loaded = loading.get(url);
  if (!loaded) {
    loaded = new Promise((resolve, reject) => {
      const script = document.createElement("script");
      if (integrity) {
        script.integrity = integrity;
        script.crossOrigin = "anonymous";
      }
      script.src = url;
      script.addEventListener("load", () => resolve());
      script.addEventListener("error", () => {
        loading.delete(url);
        script.remove();
        reject(new Error(`could not load ${url}`));
      });
      document.head.append(script);
    });
    loading.set(url, loaded);
  }
  return loaded;
}
