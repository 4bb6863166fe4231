// What every page runs. A page reads well without it.

import { enableCopying } from "./page/copy";

enableCopying();
