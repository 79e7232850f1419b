// The sample's place on a slide, and the pattern that a person confirmed there.

import { get } from "../shared/api.js";
import { byId, fillOnChange, html } from "../shared/dom.js";

export async function showWell(sample, assay) {
  if (!assay.controls) return;
  const { well } = await get(`samples/${sample.id}/well`);
  if (!well) return fillOnChange("well", null, () => []);
  const { confirmed_pattern: pattern, confirmed_by: person } = well;
  const isOverruled = pattern !== sample.pool.summary[assay.controls.pattern];
  const verdict = pattern ? `Confirmed as ${pattern} by ${person}${isOverruled ? ", in place of the machine's pattern below" : ""}.` : "The pattern is not confirmed.";
  byId("well").className = `note ${pattern && !isOverruled ? "good" : "caution"}`;
  fillOnChange("well", [well, verdict], () => [
    html("a", { href: `/slides/${well.slide_id}` }, `Well ${well.position} of ${well.slide_name}`),
    html("strong", {}, verdict),
    well.no_grade_because,
  ]);
}
