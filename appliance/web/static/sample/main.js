// A sample's page.

import { get, query } from "../shared/api.js";
import { assayNamed } from "../shared/assays.js";
import { collect, sideSwitch } from "../shared/collecting.js";
import { showDelivery } from "../shared/delivery.js";
import { badge, button, byId, fill, fillOnChange, html } from "../shared/dom.js";
import { fact, figures, goalProgress, resultOf, thumbnail } from "../shared/figures.js";
import * as format from "../shared/format.js";
import { reviewBadge } from "../shared/needs-review.js";
import { objectiveInWords } from "../shared/objective.js";
import { follow, idInAddress, redraw } from "../shared/shell.js";
import { sizeGates } from "../shared/size-gates.js";
import { acceptFiles } from "../shared/uploads.js";
import { actions, change } from "./actions.js";
import { showGalleries } from "./galleries.js";
import { record } from "./record.js";
import { sidesCompared } from "./sides.js";
import { showStudy } from "./study.js";
import { showWell } from "./well.js";

let sample;
const pickFiles = acceptFiles(() => ({ sample: sample.id, side: sample.side }));

function fieldCard(field, assay) {
  const reason = sample.pool.not_pooled[field.id];
  const badges = [
    sample.fields.some((each) => each.side === 2) && badge(`${format.sideWord(assay) ?? "Side"} ${field.side}`),
    reason && badge(format.sentence(field.status === "ok" ? reason : field.status), "caution"),
    reviewBadge(field),
    field.edited && badge("Edited", "good"),
  ];
  const link = html(
    "a",
    { href: `/fields/${field.id}`, class: reason && "apart", title: format.nameOf(field) },
    thumbnail(field),
    html("span", { class: "clipped" }, format.nameOf(field)),
    html("span", { class: "quiet clipped" }, field.error ?? format.gist(field.summary, assay)),
    html("span", { class: "row" }, badges),
  );
  return html("li", {}, link);
}

function showHeading(assay) {
  const signature = sample.signed_at && `signed by ${sample.signed_by}, ${format.time(sample.signed_at)}`;
  fill("name", sample.name);
  const unsigned = [badge(sample.collecting ? "Counting" : "Not signed"), " ", reviewBadge(sample.pool)];
  fill("state", sample.signed_at ? badge("✓ Signed", "good") : unsigned);
  fill("about", [assay.title, format.time(sample.counted_at), sample.operator, signature].filter(Boolean).join(" · "));
  fillOnChange("actions", [sample.signed_at, sample.pool.pooled > 0], () => actions(() => sample, assay));
}

function showResult(assay) {
  const apart = Object.keys(sample.pool.not_pooled).length;
  const facts = [
    apart && fact("Not pooled", format.fields(apart)),
    sample.protocol && fact("Protocol", sample.protocol),
    sample.objective && fact("Objective", objectiveInWords(sample.objective)),
    sample.culture && fact("Culture", sample.culture),
  ];
  const next = html("a", { class: "button", href: `/culture${query({ sample: sample.id })}` }, "Seeding and growth");
  const [headlines, ...rest] = figures(resultOf(sample), sample.settings, assay, facts);
  const lacksScale = !sample.signed_at && resultOf(sample).warnings.some((each) => each.includes("pixel size"));
  const cure = lacksScale && html("p", { class: "quiet" }, "To give or correct the pixel size, press Settings.");
  fill("figures", headlines, cure, html("div", { id: "goal" }, goalProgress(sample.pool, assay)), rest);
  fillOnChange("next", sample.id, () => assay.sampling && next);
  fill("sides", sidesCompared(sample.pool, assay));
}

function showFields(assay, status) {
  const folder = sample.collecting && status.sources.find((source) => source.kind === "folder");
  const toggle = button(sample.collecting ? "Stop counting" : "Count more", collect(sample, { collecting: !sample.collecting }));
  fillOnChange("intake", [sample.signed_at, sample.collecting, sample.side], () =>
    sample.signed_at ? [] : [sideSwitch(sample, assay), !status.simulated && button("Add images", pickFiles), toggle],
  );
  fill("no-fields", !sample.fields.length && `Drop pictures here${folder ? `, or save them into ${folder.name}` : ""}.`);
  fillOnChange("fields", sample.revision, () => sample.fields.map((field) => fieldCard(field, assay)));
}

async function showSizes(assay) {
  if (!assay.size_gate || !sample.pool.pooled) return fillOnChange("sizes", null, () => []);
  const { sizes } = await get(`samples/${sample.id}/sizes`);
  const width = byId("fields").parentNode.clientWidth - 28;
  const save = !sample.signed_at && (async (settings) => (sample = await change(sample, { settings })));
  fillOnChange("sizes", [sizes, sample.details_revision, width], () => [
    html("h2", {}, "Sizes"),
    sizeGates({ sizes, assay, settings: sample.settings, width, save }),
  ]);
}

async function draw(status) {
  const fetched = await get(`samples/${idInAddress()}`);
  if (!(fetched.revision < sample?.revision)) sample = fetched;
  const assay = await assayNamed(sample.assay);
  byId("sample").hidden = false;
  showHeading(assay);
  showResult(assay);
  showFields(assay, status);
  fill("notes", sample.notes);
  fill("record", record(sample.history, assay));
  await Promise.all([showSizes(assay), showWell(sample, assay), showStudy(() => sample, assay), showGalleries(sample, assay), showDelivery(sample.id)]);
}

window.addEventListener("resize", redraw);
follow(draw);
