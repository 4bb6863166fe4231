// The reader's changes as the fragment of a URL: #heading&base.tp=4&~2.strategies=1f1b,zb1p.
// A figure is named by its id, or else by its position on the page. Anyone may have written a fragment, so
// this limits its size, and the engine decides what it may set.

import type { Changes } from "./messages";

const longest = 64 * 1024;

export interface Fragment {
  /** The id of the element to scroll to, still escaped. */
  anchor: string;
  /** By figure. */
  changes: Map<string, Changes>;
}

export function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function readFragment(hash: string): Fragment {
  const text = hash.slice(1);
  if (document.getElementById(unescaped(text))) return { anchor: text, changes: new Map() };
  const fragment: Fragment = { anchor: "", changes: new Map() };
  for (const piece of text.length > longest ? [] : text.split("&")) {
    const [, figure, name, value] = /^([^.=]+)\.(\w+)=(.*)$/s.exec(piece) ?? [];
    if (figure === undefined || name === undefined || value === undefined) {
      fragment.anchor ||= piece;
      continue;
    }
    const key = unescaped(figure);
    // With no prototype, even "__proto__" is a name like any other.
    const changes = fragment.changes.get(key) ?? (Object.create(null) as Changes);
    changes[name] = unescaped(value);
    fragment.changes.set(key, changes);
  }
  return fragment;
}

function escaped(text: string): string {
  // URLSearchParams, unlike encodeURIComponent, takes half of a surrogate pair without throwing.
  return new URLSearchParams({ "": text }).toString().slice(1).replaceAll("+", "%20").replaceAll("%2C", ",").replaceAll("%7E", "~");
}

export function addressWith({ anchor, changes }: Fragment): string {
  const settings = [...changes].flatMap(([figure, values]) =>
    Object.entries(values).map(([name, value]) => `${escaped(figure)}.${name}=${escaped(value)}`),
  );
  const address = new URL(location.href);
  address.hash = [anchor, ...settings].filter(Boolean).join("&");
  return address.href;
}
