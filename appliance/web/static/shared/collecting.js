// Says where new pictures go.

import { post } from "./api.js";
import { button, html } from "./dom.js";
import { acting } from "./shell.js";

export const collect = (sample, state) => acting(() => post(`samples/${sample.id}/collect`, state));

export function sideSwitch(sample, assay) {
  const choice = (side) =>
    button(`Side ${side}`, collect(sample, { collecting: sample.collecting, side }), { "aria-pressed": sample.side === side });
  const attributes = { class: "segments", role: "group", "aria-label": "The chamber's side that new pictures are of" };
  return assay.sampling && html("span", attributes, choice(1), choice(2));
}
