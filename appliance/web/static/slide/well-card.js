// One well: its pictures, its result, and what can be done to it.

import { post } from "../shared/api.js";
import { badge, button, html } from "../shared/dom.js";
import * as format from "../shared/format.js";
import { acting } from "../shared/shell.js";
import { choosePattern, confirmWells } from "./confirming.js";
import { pickFilesFor } from "./dropping.js";
import { enlarge } from "./enlarged.js";
import { editWell } from "./setup.js";
import { pictureAddress, pooledFields, titleOf } from "./wells.js";

const MOST_PICTURES = 4;

function pictures(well, slide, status) {
  const shown = pooledFields(well).slice(0, MOST_PICTURES);
  if (!shown.length) return html("p", { class: "pictures empty quiet" }, status.simulated ? "No usable field" : "Drop images here");
  const side = shown.length > 1 ? 320 : 640;
  const onload = ({ target }) => target.classList.remove("unloaded");
  const images = shown.map((field) => html("img", { class: "unloaded", onload, alt: field.image, src: pictureAddress(field, slide.display, side) }));
  return button(images, () => enlarge(well, slide), { class: "pictures", "data-key": "Enter", "aria-label": "Enlarge" });
}

// A problem of the whole slide is told once, at the top. A control's own warnings may explain it.
function notes(well, slide) {
  if (!slide.problems.length || !pooledFields(well).length) return [well.no_grade_because, ...well.warnings].filter(Boolean);
  const bothThere = slide.wells.filter((each) => each.role !== "patient" && pooledFields(each).length).length === 2;
  return well.needs_review || (bothThere && well.role === "positive control") ? well.warnings : [];
}

function result(well, slide, assay) {
  if (!well.fields.length) return [];
  const pattern = well.confirmed_pattern ?? well.pattern;
  const isMachines = pattern === well.pattern;
  const others = assay.quantities.filter((each) => isMachines && format.hasValue(each, well.headlines));
  const facts = [
    !isMachines && `The machine read: ${well.pattern ?? "no pattern"}`,
    ...others.map((each) => `${each.title} ${format.valueWithUnit(each, well.headlines)}`),
    well.signal !== null && `Signal\u00a0${Number(well.signal.toPrecision(4))}`,
  ];
  const grade = well.grade ? badge(format.sentence(well.grade), `grade ${well.grade}`) : badge("No grade", "grade");
  return [
    html(
      "p",
      { class: "row" },
      html("strong", { class: "pattern" }, format.sentence(pattern ?? "no pattern")),
      pattern === "negative" && well.grade === "negative" ? [] : grade,
      well.needs_review && badge("Needs review", "caution"),
    ),
    html("p", { class: "quiet" }, facts.filter(Boolean).join(" · ")),
    notes(well, slide).map((each) => html("p", { class: "note caution" }, format.sentence(each))),
  ];
}

function confirmation(well) {
  const last = well.confirmations.at(-1);
  if (!last) return well.fields.length && html("p", { class: "quiet unconfirmed" }, "Not confirmed");
  const who = `${last.made_by}, ${new Date(last.made_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`;
  if (!last.outdated) return html("p", { class: "note good confirmation" }, `✓ Confirmed by ${who}`);
  return html("p", { class: "note fault confirmation" }, `Outdated: the result has changed since it was confirmed as ${last.pattern} by ${who}`);
}

function verdicts(well, slide) {
  const canConfirm = !well.confirmed_pattern && slide.patterns.includes(well.pattern);
  return html(
    "p",
    { class: "row verdicts" },
    canConfirm && button("Confirm", acting(() => confirmWells(slide, [well])), { class: "primary", "data-key": "c" }),
    pooledFields(well).length && button("Pattern…", () => choosePattern(well, slide), { "data-key": "p" }),
  );
}

function links(well) {
  const fieldLink = (field, index) =>
    html("a", { href: `/fields/${field.id}`, class: field.pooled ? undefined : "apart", title: field.error ?? field.image, "aria-label": `Review field ${index + 1}` }, String(index + 1));
  return html("p", { class: "links" }, html("a", { href: `/samples/${well.sample_id}` }, "Sample"), well.fields.length && html("span", { class: "quiet" }, "Fields"), well.fields.map(fieldLink));
}

function intake(well, slide, status) {
  const collect = (collecting) => post(`samples/${well.sample_id}/collect`, { collecting });
  const capture = () => collect(true).then(() => location.assign("/live"));
  const plain = (text, action) => button(text, action, { class: "plain" });
  return html(
    "p",
    { class: "intake" },
    !status.simulated && plain("Add images", () => pickFilesFor(well.sample_id)),
    status.camera && plain("Capture", acting(capture)),
    well.collecting ? plain("Stop", acting(() => collect(false))) : !status.camera && status.sources.length && plain("Collect", acting(() => collect(true))),
    plain("Edit…", () => editWell(well, slide)),
  );
}

export function wellCard(well, slide, assay, status) {
  const attributes = { id: `well-${well.sample_id}`, class: "card well", tabindex: 0, "aria-label": `Well ${well.position}, ${titleOf(well)}` };
  return html(
    "li",
    { ...attributes, "data-sample": well.sample_id },
    html(
      "h3",
      {},
      html("span", { class: "position" }, String(well.position)),
      html("span", { class: "grow" }, titleOf(well)),
      well.collecting && badge("Collecting", "good collecting"),
      well.signed && badge("✓ Signed", "good"),
    ),
    pictures(well, slide, status),
    result(well, slide, assay),
    confirmation(well),
    html("div", { class: "foot" }, !well.signed && verdicts(well, slide), links(well), !well.signed && intake(well, slide, status)),
  );
}
