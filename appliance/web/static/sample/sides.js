// The chamber's two sides, or the two slides, compared.

import { badge, html } from "../shared/dom.js";
import * as format from "../shared/format.js";

const VERDICTS = { true: ["✓ They agree", "good"], false: ["✕ They disagree", "fault"], null: ["Not compared"] };

const chanceOfSides = ({ difference, allowed }) =>
  `Over equal areas the counts differ by ${format.decimal(difference)}. Chance alone gives up to ${format.decimal(allowed)}, 19 times in 20.`;

const chanceOfSlides = ({ p_value }) =>
  p_value === null
    ? "A slide has no share to compare."
    : `Fisher's exact test: ${format.pValue(p_value)}. Slides disagree below 0.05.`;

export function sidesCompared({ sides, slides }, assay) {
  const pair = sides ?? slides;
  if (!pair) return [];
  const word = format.sideWord(assay);
  const keys = sides ? [assay.sampling.count, assay.sampling.extent] : [assay.two_slides.hits, assay.two_slides.trials];
  const quantities = assay.quantities.filter((each) => each.headline || keys.includes(each.key));
  const ends = (quantity, summary) =>
    slides && format.interval(quantity, summary) && html("span", { class: "quiet" }, ` ${format.briefInterval(quantity, summary)}`);
  const cell = (quantity, summary) =>
    html("td", {}, format.hasValue(quantity, summary) ? [format.value(quantity, summary), ends(quantity, summary)] : "–");
  const title = ({ title, unit }) => html("th", { scope: "row" }, unit ? `${title}, ${unit}` : title);
  return [
    html("div", { class: "row" }, html("h2", {}, `The two ${word.toLowerCase()}s`), badge(...VERDICTS[pair.agree])),
    html(
      "table",
      {},
      html("tr", {}, html("td"), [1, 2].map((side) => html("th", { scope: "col" }, `${word} ${side}`))),
      quantities.map((each) => html("tr", {}, title(each), cell(each, pair.first), cell(each, pair.second))),
    ),
    html("p", { class: "quiet" }, sides ? chanceOfSides(sides) : chanceOfSlides(slides)),
  ];
}
