// The sample's place on a slide, and the pattern that a person confirmed there.

import { get } from "../shared/api.js";
import { fillOnChange, html } from "../shared/dom.js";

// It stands above the machine's figures. There is none for a sample that is on no slide.
export async function wellNote(sample, assay) {
  const well = assay.controls && (await get(`samples/${sample.id}/well`)).well;
  if (!well) return;
  const { confirmed_pattern: pattern, confirmed_by: person } = well;
  const isOverruled = pattern !== sample.pool.summary[assay.controls.pattern];
  const verdict = pattern ? `Confirmed as ${pattern} by ${person}${isOverruled ? ", in place of the machine's pattern below" : ""}.` : "The pattern is not confirmed.";
  return html(
    "p",
    { class: `well note ${pattern && !isOverruled ? "good" : "caution"}` },
    html("a", { href: `/slides/${well.slide_id}` }, `Well ${well.position} of ${well.slide_name}`),
    html("strong", {}, verdict),
    well.no_grade_because,
  );
}

export async function showWell(sample, assay) {
  const note = await wellNote(sample, assay);
  fillOnChange("well", note?.outerHTML ?? null, () => note);
}
