// Says where new pictures go.

import { post } from "./api.js";
import { button, html } from "./dom.js";
import { sideWord } from "./format.js";
import { acting } from "./shell.js";

export const collect = (sample, state) => acting(() => post(`samples/${sample.id}/collect`, state));

export function sideSwitch(sample, assay) {
  const choice = (side) =>
    button(`${sideWord(assay)} ${side}`, collect(sample, { collecting: sample.collecting, side }), { "aria-pressed": sample.side === side });
  const what = assay.sampling ? "chamber's side" : "slide";
  const attributes = { class: "segments", role: "group", "aria-label": `The ${what} that new pictures are of` };
  return sideWord(assay) && html("span", attributes, choice(1), choice(2));
}
