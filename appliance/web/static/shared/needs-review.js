// A field that its assay wants a person to look at. Its warnings say why.

import { badge } from "./dom.js";

export const reviewBadge = (result) => result.summary.needs_review && !result.left_out && badge("Needs review", "caution");
