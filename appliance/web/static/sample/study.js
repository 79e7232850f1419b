// What the sample's objects say beyond its figures: histograms, tables, and the comparison with a reference.

import { get } from "../shared/api.js";
import { histogram } from "../shared/chart.js";
import { fill, fillOnChange, html } from "../shared/dom.js";
import { decimal } from "../shared/format.js";
import { referenceChoice, referenceInWords } from "./references.js";

let fetched;

function distribution({ title, unit, edges, counts, median }) {
  const { element } = histogram({ edges, counts, title: unit ? `${title}, ${unit}` : title, width: 280, height: 160 });
  const total = counts.reduce((sum, each) => sum + each);
  return html("figure", {}, element, html("figcaption", { class: "quiet" }, `Median ${decimal(median)}, of ${total}`));
}

function table({ columns, words, note }) {
  const row = ([first, ...rest]) => html("tr", {}, html("th", { scope: "row" }, first), rest.map((each) => html("td", {}, each)));
  const head = html("tr", {}, columns.map((each) => html("th", { scope: "col" }, each)));
  return [words.length > 0 && html("div", { class: "wide" }, html("table", {}, head, words.map(row))), html("p", { class: "quiet" }, note)];
}

function showStatistics({ histograms, withheld, tables }) {
  const charts = [html("p", { class: "note caution" }, withheld), html("div", { class: "histograms" }, histograms.map(distribution))];
  fill("distributions", (withheld || histograms.length > 0) && [html("h2", {}, "Distributions"), charts]);
  fill("tables", tables.map((each) => html("section", { class: "card panel" }, html("h2", {}, each.title), table(each))));
}

// `latest()` gives the sample as it is shown at that moment.
export async function showStudy(latest, assay) {
  if (!assay.distributions.length && !assay.study && !assay.reference) return;
  const sample = latest();
  const saved = assay.reference ? (await get("references", { assay: assay.name })).references : [];
  const state = JSON.stringify([sample.revision, saved]);
  if (fetched === state) return;
  const study = await get(`samples/${sample.id}/study`);
  fetched = state;
  showStatistics(study);
  if (!assay.reference) return;
  fillOnChange("reference", state, () => [
    html("div", { class: "row" }, html("h2", { class: "grow" }, study.comparison?.title ?? "Reference"), referenceChoice(latest, saved)),
    html("p", { class: "quiet" }, referenceInWords(sample, study.reference, saved)),
    study.comparison && table(study.comparison),
  ]);
}
