// All that was done to a sample, newest first.

import { recordEntry } from "../shared/figures.js";
import { headlinesInWords, sentence, time } from "../shared/format.js";
import { changesInWords } from "../shared/settings.js";

function detailInWords([key, { from, to }]) {
  if (key === "counted_at") return `Counted at: ${time(from)} → ${time(to)}`;
  return `${sentence(key)}: “${from}” → “${to}”`;
}

function inWords({ action, detail }, assay) {
  if (action === "changed") return [...Object.entries(detail.details).map(detailInWords), ...changesInWords(assay, detail.settings)].join("; ");
  if (action === "signed") return `Signed: ${headlinesInWords(detail.summary, assay)}`;
  if (action === "reference chosen") return detail.name ? `Compared with the reference “${detail.name}”` : "Compared with no reference";
  if (action === "analysed again") return `Made from the pictures of sample ${detail.again_of}, analysed again by ${detail.method}`;
  if (action === "reopened") return `Reopened: ${detail.reason}`;
  return sentence(action.replace("field", `field ${detail.result_id}`));
}

export const record = (history, assay) => history.toReversed().map((event) => recordEntry(event, inWords(event, assay)));
