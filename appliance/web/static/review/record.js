// All that happened to a field, newest first, with its figures after each step.

import { html } from "../shared/dom.js";
import { recordEntry } from "../shared/figures.js";
import { gist, sideWord } from "../shared/format.js";
import { changesInWords } from "../shared/settings.js";

const EDITS = {
  add: ({ label }) => `Added one as ${label}`,
  remove: ({ object_id }) => `Removed object ${object_id}`,
  relabel: ({ object_id, label }) => `Relabelled object ${object_id} as ${label}`,
  stage: ({ object_id, stage }) => (stage ? `Staged object ${object_id} as ${stage}` : `Found that object ${object_id} cannot be staged`),
  stage_remaining: ({ method, sha256 }) => `Staged the rest by ${method} (${sha256.slice(0, 12)})`,
  move_area: ({ region }) => (region ? "Moved the counted area" : "Gave the counted area back to the machine"),
  leave_out: () => "Left out",
  include: () => "Included again",
  pool_anyway: () => "Pooled anyway, as a field of its own",
  check: () => "Checked the whole field",
  uncheck: () => "Took the check back",
  undo: () => "Undid a step",
  redo: () => "Redid a step",
};

function inWords({ action, detail }, assay) {
  if (action === "edited") return EDITS[detail.kind](detail);
  if (action === "settings changed") return changesInWords(assay, detail).join("; ");
  if (action === "analysed") return detail.again_of ? html("a", { href: `/fields/${detail.again_of}` }, `Analysed again, after result ${detail.again_of}`) : "The machine's first answer";
  const side = sideWord(assay) ? `, ${sideWord(assay).toLowerCase()} ${detail.side}` : "";
  return detail.to === null ? "Taken out of its sample" : `Moved to sample ${detail.to}${side}`;
}

export const record = (history, assay) =>
  html("ol", { class: "record" }, history.toReversed().map((each) => recordEntry(each, inWords(each, assay), gist(each.summary, assay))));
