// A field in the page's viewer: its picture and legend, or why it has none.

import { get, post, query } from "./api.js";
import { byId, fill, fillOnChange, html, isTyping } from "./dom.js";
import { isUsable } from "./figures.js";
import { sentence } from "./format.js";
import { layers, mayBrighten, offerLayers, showGain } from "./layers.js";
import { guideStyle, REMOVED, styleOf, swatch } from "./marks.js";
import { acting, toast } from "./shell.js";
import { lacksPixelSize, retrySlide } from "./slide-retry.js";
import { Viewer } from "./viewer.js";

const GUIDE_TITLES = { include: "edge in", exclude: "edge out" };
const REPLACED = "This file was half-written then, or was tried again. It has a newer result.";
const PAN_STEP_PX = 40;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const viewer = new Viewer(byId("canvas"));

export function legend({ objects, guides, review }, labels) {
  const key = (style, title) => html("span", {}, swatch(style), title);
  const counts = labels.map(({ name, plural }) => [name, plural, objects.filter((each) => each.counted && each.label === name).length]);
  const uncounted = objects.filter((each) => !each.counted);
  const removed = review.corrections.filter((each) => each.now === null).length;
  return [
    counts.map(([name, plural, count]) => count && key(styleOf(labels, name), `${count} ${(count > 1 && plural) || name}`)),
    uncounted.length && key(styleOf(labels, uncounted[0].label, false), `${uncounted.length} not counted`),
    removed && key(REMOVED, `${removed} removed`),
    [...new Set(guides.map((guide) => guide.kind))].map((kind) => key(guideStyle(kind), GUIDE_TITLES[kind])),
  ];
}

let outlined, measured;

function showLayers({ id, revision, whole_slide }, assay) {
  offerLayers(assay, whole_slide);
  const { part, level, brighten } = layers;
  const tint = part.length || level ? `/api/results/${id}/tint${query({ part, level, revision })}` : undefined;
  viewer.load({ picture: `/api/results/${id}/picture${brighten ? "?brighten=true" : ""}`, tint });
  if (measured === id || !mayBrighten()) return;
  measured = id;
  showGain(1);
  // A picture that is missing has no gain, and shows as missing.
  get(`results/${id}/gain`).then(({ gain }) => measured === id && showGain(gain), () => {}).then(layers.onChange);
}

async function showOutlines({ id, revision }) {
  const state = `${id} ${revision}`;
  if (outlined === state) return;
  outlined = state;
  const { outlines = {}, error } = await get(`results/${id}/outlines`).catch((error) => ({ error }));
  if (error && error.status !== 404) toast(`The outlines cannot be shown: ${error.message}`, "fault");
  if (outlined === state) viewer.showOutlines(id, outlines);
}

// `onRetried` is given the result that takes this one's place.
export function showField(result, assay, onRetried) {
  const ok = isUsable(result);
  byId("stage").hidden = byId("legend").hidden = byId("layers").hidden = !ok;
  byId("refusal").hidden = ok;
  byId("retry").hidden = result.replaced || result.signed;
  byId("retry").onclick = acting(async () => (result.whole_slide ? retrySlide(result) : onRetried(await post(`results/${result.id}/retry`))));
  byId("retry").textContent = lacksPixelSize(result) ? "Give the pixel size…" : "Try again";
  fill("refusal-text", !ok && (result.replaced ? REPLACED : `${sentence(result.status)}: ${result.error}`));
  if (!ok) return;
  viewer.show(result, assay.labels);
  showLayers(result, assay);
  showOutlines(result);
  fillOnChange("legend", [result.id, result.revision], () => legend(result, assay.labels));
}

byId("zoom-in").onclick = () => viewer.zoomBy(1.5);
byId("zoom-out").onclick = () => viewer.zoomBy(1 / 1.5);
byId("zoom-fit").onclick = () => viewer.fit();
byId("show-marks").onchange = (event) => {
  viewer.showsMarks = event.target.checked;
  viewer.draw();
};

byId("canvas").onkeydown = (event) => {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  viewer.pan(...ARROWS[event.key].map((sign) => sign * (event.shiftKey ? PAN_STEP_PX / 10 : PAN_STEP_PX)));
};

document.addEventListener("keydown", (event) => {
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  byId({ m: "show-marks", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "zoom-fit" }[event.key])?.click();
});
