// The chamber's two sides, compared.

import { badge, html } from "../shared/dom.js";
import * as format from "../shared/format.js";

export function sidesCompared({ sides }, assay) {
  if (!sides) return [];
  const keys = [assay.sampling.count, assay.sampling.extent];
  const quantities = assay.quantities.filter((each) => each.headline || keys.includes(each.key));
  const cell = (quantity, summary) => html("td", {}, format.hasValue(quantity, summary) ? format.value(quantity, summary) : "–");
  const title = ({ title, unit }) => html("th", { scope: "row" }, unit ? `${title}, ${unit}` : title);
  const verdict = sides.agree ? badge("✓ They agree", "good") : badge("✕ They disagree", "fault");
  return [
    html("div", { class: "row" }, html("h2", {}, "The two sides"), verdict),
    html(
      "table",
      {},
      html("tr", {}, html("td"), [1, 2].map((side) => html("th", { scope: "col" }, `Side ${side}`))),
      quantities.map((each) => html("tr", {}, title(each), cell(each, sides.first), cell(each, sides.second))),
    ),
    html(
      "p",
      { class: "quiet" },
      `Over equal areas the counts differ by ${format.decimal(sides.difference)}. ` +
        `Chance alone gives up to ${format.decimal(sides.allowed)}, 19 times in 20.`,
    ),
  ];
}
