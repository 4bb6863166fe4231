// Searches the site. The page loads this on first use, and generator/internal/search writes what it reads.

import { SearchDialog } from "./search/dialog";

declare global {
  interface Window {
    shardbookSearch?: { open(typed: string): void };
  }
}

let dialog: SearchDialog | undefined;

window.shardbookSearch = { open: (typed) => (dialog ??= new SearchDialog()).open(typed) };
