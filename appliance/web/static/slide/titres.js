// Each specimen's series and its titre.

import { badge, html } from "../shared/dom.js";
import { sentence } from "../shared/format.js";
import { groupOf } from "./wells.js";

const SIGNS = { reacting: "+", negative: "−", ungraded: "?" };

function row({ specimen, sample_ids, titre, cause, confirmed }, slide) {
  const wells = slide.wells.filter((each) => sample_ids.includes(each.sample_id)).sort((one, other) => one.dilution - other.dilution);
  const step = (well) => badge(`${well.dilution ? `1:${well.dilution} ` : ""}${SIGNS[groupOf(well)]}`, `grade ${groupOf(well)}`);
  const value = titre ? [html("strong", {}, sentence(titre)), !confirmed && html("span", { class: "quiet" }, " · not confirmed")] : html("span", { class: "quiet" }, cause);
  return html("tr", {}, html("th", { scope: "row" }, specimen), html("td", {}, html("span", { class: "row" }, wells.map(step))), html("td", {}, value));
}

export const titreTable = (slide) => html("table", {}, html("tbody", {}, slide.titres.map((each) => row(each, slide))));
