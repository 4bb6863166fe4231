// What every page runs. A page reads well without it.

import { enableCopying } from "./page/copy";
import { followReading } from "./page/outline";
import { managePanels } from "./page/panels";
import { keepPlaceOverReloads } from "./page/reloads";
import { enableSearch } from "./page/search-launcher";

enableCopying();
enableSearch();
followReading();
managePanels();
keepPlaceOverReloads();
