// The bench. The address's #ID picks a field; without one, the newest is shown.

import { get } from "../shared/api.js";
import { assayNamed } from "../shared/assays.js";
import { byId, fill, fillOnChange, isTyping } from "../shared/dom.js";
import { showField } from "../shared/field-view.js";
import { fieldFigures, sampleCard } from "../shared/figures.js";
import { nameOf, time } from "../shared/format.js";
import { layers } from "../shared/layers.js";
import { openNewSample } from "../shared/new-sample.js";
import { showCollecting } from "../shared/sample-strip.js";
import { acting, follow, redraw } from "../shared/shell.js";
import { acceptFiles } from "../shared/uploads.js";
import { showJobs } from "./jobs.js";
import { showQuestion } from "./question.js";
import { showList, stepThroughList } from "./result-list.js";

const pickedId = () => (/^#\d{1,15}$/.test(location.hash) ? Number(location.hash.slice(1)) : null);

// What was listed a moment ago may have been deleted since.
const fetchIfThere = (kind, id) =>
  id && get(`${kind}/${id}`).catch((error) => (error.status === 404 ? undefined : Promise.reject(error)));

async function showResult(result) {
  const [assay, sample] = await Promise.all([assayNamed(result.assay), fetchIfThere("samples", result.sample_id)]);
  fill("name", nameOf(result));
  fill("taken", time(result.taken_at));
  byId("review").href = `/fields/${result.id}`;
  showField(result, assay, () => location.replace("#"));
  fillOnChange("its-sample", [result.id, sample?.id, sample?.revision], () => sample && sampleCard(sample, assay, result));
  fillOnChange("figures", [result.id, result.revision, result.replaced], () => fieldFigures(result, assay));
}

async function collectingNow() {
  const sample = await fetchIfThere("samples", (await get("status")).collecting);
  return { sample: sample?.id, side: sample?.side };
}

function emptyHint({ sources, camera }) {
  const folder = sources.find((source) => source.kind === "folder");
  if (camera) return "Open Live, and move from field to field.";
  return folder ? `Save pictures into ${folder.name}, or drop them on this page.` : "Drop pictures on this page.";
}

// With a camera, Live is the page to arrive at. A link to the Bench, or a return to it, stays here.
const isArriving = !document.referrer && !location.hash && performance.getEntriesByType("navigation")[0].type === "navigate";

async function draw(status) {
  if (status.camera && isArriving) return location.replace("/live");
  const [list, settings, assay, collecting] = await Promise.all([
    get("results"),
    get("settings"),
    assayNamed(status.assay),
    fetchIfThere("samples", status.collecting),
  ]);
  const id = pickedId() ?? list.results[0]?.id;
  const result = await fetchIfThere("results", id);
  if (!result && pickedId() !== null) location.replace("#");
  showQuestion(assay, settings, { isCollecting: Boolean(collecting), newest: list.results[0] });
  await showCollecting(collecting, status.assay);
  await showList(list, id);
  if (result) await showResult(result);
  fill("subject", assay.sampling ? "in the chamber" : "on the slide");
  fill("empty-hint", emptyHint(status));
  byId("result").hidden = !result;
  byId("empty").hidden = list.total > 0;
  byId("follow").hidden = pickedId() === null;
  byId("add-images").hidden = status.simulated;
}

layers.onChange = redraw;
byId("new-sample").onclick = acting(openNewSample);
byId("add-images").onclick = acceptFiles(collectingNow);

document.addEventListener("keydown", (event) => {
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const inList = event.target === document.body || event.target.closest("#list");
  const step = inList && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stepThroughList(step);
  }
  if (event.key === "n") location.hash = "";
});

window.addEventListener("hashchange", () => {
  window.scrollTo(0, 0); // on a phone the list is below the picture
  redraw();
});

follow(draw, showJobs);
