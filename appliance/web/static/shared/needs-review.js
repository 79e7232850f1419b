// A field that its assay wants a person to look at. Its warnings say why.

import { badge } from "./dom.js";

export const needsReview = (result) => Boolean(result.summary.needs_review) && !result.left_out;

export const reviewBadge = (result) => needsReview(result) && badge("Needs review", "caution");
