// A taught classifier's check on specimens that it did not learn from.

import { badge, html } from "./dom.js";
import { sentence } from "./format.js";

export const CLASSIFIERS = { softmax: "Softmax regression", lda: "LDA", qda: "QDA", svm: "SVM", forest: "Random forest" };

function matrix({ classes, confusion }, { thing, specimen }) {
  const given = confusion ? classes.map((each) => ["Given ", html("span", {}, each.stage)]) : [];
  const head = ["Confirmed as", `${sentence(thing)}s`, `${sentence(specimen)}s`, ...given].map((each) => html("th", { scope: "col" }, each));
  const row = (each, place) => [
    html("th", { scope: "row" }, each.title),
    [each.examples, each.specimens].map((count) => html("td", { class: "quiet" }, String(count))),
    (confusion?.[place] ?? []).map((count, column) => html("td", { class: column === place ? "good" : count ? "caution" : "" }, String(count))),
  ];
  return html("table", {}, html("tr", {}, head), classes.map((each, place) => html("tr", {}, row(each, place))));
}

// `nouns` has the words for a `thing` and a `specimen`.
export function checkCard(check, nouns) {
  const reached = check.accuracy !== null && `${(100 * check.accuracy).toFixed(1)}% right on ${check.held_out === "specimen" ? nouns.specimen : check.held_out}s held out, as the mean over classes.`;
  const features = html("details", {}, html("summary", {}, `${CLASSIFIERS[check.classifier]} on ${check.selected.length} features`), html("p", { class: "quiet" }, check.selected.join(", ")));
  return html(
    "section",
    { class: "check" },
    html("h3", { class: "row" }, check.title, check.lacking.length ? badge("Not passed", "caution") : badge("Passed", "good")),
    reached && html("p", {}, reached),
    html("div", { class: "wide" }, matrix(check, nouns)),
    check.lacking.map((each) => html("p", { class: "note caution" }, each)),
    check.selected.length > 0 && features,
  );
}
