// A rehearsal: old against new, in scores and in pictures side by side.

import { get } from "../shared/api.js";
import { button, fillOnChange, html, svg } from "../shared/dom.js";
import { fields, time } from "../shared/format.js";
import { isCleared, oldName, openPromotion, placesFor, verdictBadge } from "./changing.js";

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const SCORES = [
  ["f1", "Finding (F1)", (value) => value.toFixed(3)],
  ["recall", "Reviewed objects that it found", percent],
  ["precision", "Its finds that are right", percent],
  ["count_error", "Count error", percent],
  ["class_accuracy", "Class accuracy", percent],
  ["withheld", "Fields with a figure withheld", String],
];
// Each kind has a shape of its own, so that colour is never the only difference.
const MARKS = {
  right: ["Right", (x, y, w, h) => `M${x},${y + h / 2}a${w / 2},${h / 2} 0 1 0 ${w},0a${w / 2},${h / 2} 0 1 0 ${-w},0`],
  missed: ["Missed", (x, y, w, h) => `M${x},${y}h${w}v${h}h${-w}z`],
  extra: ["Not in the review", (x, y, w, h) => `M${x},${y}l${w},${h}m0,${-h}l${-w},${h}`],
  "other class": ["Other class", (x, y, w, h) => `M${x + w / 2},${y}l${w / 2},${h / 2}l${-w / 2},${h / 2}l${-w / 2},${-h / 2}z`],
};

let loaded;

function scoreTable(rehearsal) {
  const { outcome } = rehearsal;
  const row = (title, values, write) =>
    html("tr", {}, html("th", { scope: "row" }, title), values.map((each) => html("td", {}, each === null ? "–" : write(each))));
  const scored = SCORES.filter(([key]) => outcome.old[key] !== null || outcome.new[key] !== null);
  return html(
    "table",
    {},
    html("tr", {}, html("td"), [`Old: ${oldName(rehearsal)}`, `New: ${rehearsal.new}`].map((each) => html("th", { scope: "col" }, each))),
    scored.map(([key, title, write]) => row(title, [outcome.old[key], outcome.new[key]], write)),
    outcome.classes.length > 1 && outcome.classes.map((each) => row(`Right of ${each.objects} ${each.label}`, [each.old, each.new], percent)),
  );
}

function paths(kind, boxes) {
  const d = boxes.map((box) => MARKS[kind][1](...box)).join("");
  return [svg("path", { d, class: "halo" }), svg("path", { d, "data-kind": kind })];
}

function picture({ result_id, width, height }, title, { count, error, marks }) {
  const image = svg("image", { href: `/api/results/${result_id}/picture?brighten=true`, width, height, preserveAspectRatio: "none" });
  const drawn = Object.keys(MARKS).map((kind) => paths(kind, marks.filter((each) => each.kind === kind).map((each) => each.box)));
  const wrong = marks.filter((each) => each.kind !== "right").length;
  const caption = html("figcaption", { class: "quiet" }, `${title}: ${error ?? `${count} counted, ${wrong} wrong`}`);
  return html("figure", {}, svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title }, image, drawn), caption);
}

const difference = (each) =>
  html(
    "li",
    {},
    html("a", { href: `/fields/${each.result_id}` }, `Field ${each.result_id}: ${each.reviewed} reviewed`),
    picture(each, "Old", each.old),
    picture(each, "New", each.new),
  );

const legend = () =>
  html("p", { class: "row quiet" }, Object.entries(MARKS).map(([kind, [title]]) => html("span", { class: "key" }, svg("svg", { viewBox: "0 0 18 18" }, paths(kind, [[3, 3, 12, 12]])), title)));

function parts(models, rehearsal) {
  const { outcome, differences } = rehearsal;
  const canPromote = isCleared(rehearsal) && placesFor(models, rehearsal.new).some((each) => each.method === rehearsal.old);
  const title = html("div", { class: "row grow" }, html("h2", {}, `Rehearsal of ${rehearsal.new} against ${oldName(rehearsal)}`), verdictBadge(outcome));
  const basis = [`${fields(outcome.fields)} with ${outcome.objects} objects`, time(rehearsal.made_at), rehearsal.made_by];
  return [
    html("div", { class: "row" }, title, canPromote && button("Promote…", () => openPromotion(models, rehearsal.new, rehearsal.old), { class: "primary" })),
    html("p", {}, outcome.reasons.join(" "), html("br"), html("span", { class: "quiet" }, basis.join(" · "))),
    outcome.fields > 0 && html("div", { class: "check" }, scoreTable(rehearsal)),
    outcome.notes.map((each) => html("p", { class: "note caution" }, each)),
    differences.length > 0 && [html("h3", {}, "The fields that differ most"), legend(), html("ol", {}, differences.map(difference))],
  ];
}

export async function showRehearsal(models, rehearsal) {
  const state = [rehearsal?.id, models.reviewed]; // a field that is deleted leaves the rehearsal too
  if (rehearsal && String(loaded?.state) !== String(state)) loaded = { state, whole: await get(`rehearsals/${rehearsal.id}`) };
  fillOnChange("rehearsal", [state, models.uses], () => (rehearsal ? parts(models, loaded.whole) : []));
}
