// Review of one field.

import { get } from "../shared/api.js";
import { assayNamed } from "../shared/assays.js";
import { badge, byId, fill, fillOnChange, html, press } from "../shared/dom.js";
import { showField, viewer } from "../shared/field-view.js";
import { fieldFigures, sampleCard } from "../shared/figures.js";
import { headlinesInWords, nameOf, sentence } from "../shared/format.js";
import { layers } from "../shared/layers.js";
import { reviewBadge } from "../shared/needs-review.js";
import { follow, idInAddress, redraw } from "../shared/shell.js";
import { sizeGates } from "../shared/size-gates.js";
import { Editor } from "./editor.js";
import { changeSettings, fieldActions, neighbours } from "./field-actions.js";
import { setUpGallery, showGallery } from "./gallery.js";
import { showPicked } from "./picked.js";
import { record } from "./record.js";
import { isEditable, setUpTools, showTools } from "./tools.js";

const editor = new Editor(show);
const tabs = [...byId("tabs").children];
let assay, sample;

function show() {
  const result = editor.shown;
  const state = [result.revision, result.signed, result.replaced];
  showField(result, assay, ({ id }) => location.replace(`/fields/${id}`));
  showTools(result);
  showPicked(result, assay);
  fill("name", nameOf(result));
  fill("gist", headlinesInWords(result.summary, assay));
  fillOnChange("figures", state, () => fieldFigures(result, assay));
  const standing = [result.left_out, result.review?.checked, result.signed, result.replaced, result.sample_id, sample?.pool.not_pooled[result.id]];
  fillOnChange("field-actions", standing, () => fieldActions(editor, assay, () => sample));
  if (!byId("log").hidden) fillOnChange("log", state, () => record(result.history, assay));
  if (!byId("gallery").hidden) showGallery();
}

function showPlace(result) {
  const reason = result.left_out ? "left out" : sample?.pool.not_pooled[result.id];
  byId("back").href = sample ? `/samples/${sample.id}` : `/#${result.id}`;
  fill("back", `‹ ${sample?.name ?? "Bench"}`);
  fill("standing", reviewBadge(result), result.signed && badge("✓ Signed", "good"), reason && badge(sentence(reason), "caution"));
  fillOnChange("neighbours", sample?.fields.map(({ id }) => id) ?? [], () => neighbours(result, sample));
  fillOnChange("its-sample", [sample?.id, sample?.revision], () => sample && sampleCard(sample, assay, result));
}

async function showSizes(result) {
  const { sizes } = await get(sample ? `samples/${sample.id}/sizes` : `results/${result.id}/sizes`);
  const width = byId("tabs").clientWidth - 28;
  const save = isEditable(result) && ((settings) => changeSettings(editor.stored, sample, settings));
  fillOnChange("sizes", [sizes, result.settings, result.signed, width], () => [
    html("p", { class: "quiet" }, `${sample ? "All fields of this sample" : "This field"}. Only sizes between the gates count.`),
    sizeGates({ sizes, assay, settings: result.settings, width, save }),
  ]);
}

async function draw() {
  const result = await get(`results/${idInAddress()}`);
  sample = result.sample_id === null ? undefined : await get(`samples/${result.sample_id}`);
  if (!assay) {
    assay = await assayNamed(result.assay);
    tabs.find((tab) => tab.dataset.tab === "sizes").hidden = !assay.size_gate;
    setUpTools(editor, assay);
    setUpGallery(editor, assay);
  }
  editor.offer(result);
  showPlace(result);
  if (!byId("sizes").hidden) await showSizes(result);
}

for (const tab of tabs) {
  tab.onclick = () => {
    press(tabs, (each) => each === tab);
    for (const each of tabs) byId(each.dataset.tab).hidden = each !== tab;
    byId("gist").hidden = tab === tabs[0];
    redraw();
  };
}

layers.onChange = viewer.onPick = show;
follow(draw);
