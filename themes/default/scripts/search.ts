// Searches the site. The page loads this on first use, and generator/internal/search writes what it reads.

import { SearchDialog } from "./search/dialog";

declare global {
  interface Window {
    shardbookSearch?: { open(typed: string, enter?: KeyboardEvent): void };
  }
}

let dialog: SearchDialog | undefined;

window.shardbookSearch = { open: (typed, enter) => (dialog ??= new SearchDialog()).open(typed, enter) };
