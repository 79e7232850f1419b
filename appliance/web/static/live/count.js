// The collecting sample's pooled result, and how far it is from the precision or the goal wanted.

import { fill, fillOnChange, html } from "../shared/dom.js";
import { figures, resultOf, thumbnail } from "../shared/figures.js";
import { nameOf } from "../shared/format.js";

const THUMBNAILS = 5;

function progress({ is_precise, cells, cells_wanted, messages: [standing, ...cures] }) {
  return [
    html("p", { class: is_precise ? "note good" : "quiet", role: "status" }, is_precise && "✓ ", standing),
    !is_precise && html("progress", { value: cells, max: cells_wanted, "aria-label": "Cells counted, of those needed" }),
    cures.map((each) => html("p", { class: "note caution" }, each)),
  ];
}

function fieldLink(field, { not_pooled }) {
  const attributes = { href: `/fields/${field.id}`, class: not_pooled[field.id] && "apart", "aria-label": `Review ${nameOf(field)}` };
  return html("a", attributes, thumbnail(field));
}

export function showCount(sample, assay, advice) {
  fillOnChange("progress", advice, () => (advice ? progress(advice) : []));
  fillOnChange("taken", [sample?.id, sample?.revision], () => sample?.fields.slice(-THUMBNAILS).map((each) => fieldLink(each, sample.pool)));
  if (!sample) return fill("figures", html("p", {}, "Press New sample, then move from field to field. Each is counted once the stage rests."));
  const [headlines, warnings] = figures(resultOf(sample), sample.settings, assay);
  fill("figures", headlines, warnings);
}
