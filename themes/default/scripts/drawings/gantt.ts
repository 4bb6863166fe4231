// A pipeline schedule, a row for each device: its ops, or the activations that they keep.

import { registerDrawing } from "../figure/drawing";
import { drawMemory } from "./gantt/memory";
import { drawOps } from "./gantt/ops";
import type { GanttData } from "./gantt/timeline";

registerDrawing<GanttData>("gantt", (data, context) => (data.memoryTop ? drawMemory(data, data.memoryTop, context) : drawOps(data, context)));
