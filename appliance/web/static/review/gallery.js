// Crops of the objects, least certain first.

import { button, byId, fill, fillOnChange, html, press } from "../shared/dom.js";
import { viewer } from "../shared/field-view.js";
import { centreOf } from "../shared/mark-layer.js";
import { isEditable, judge, verdictFor, verdicts } from "./tools.js";

const CROPS_AT_A_TIME = 48;
const CROP_PX = 96;
const SURROUNDINGS = 2.2; // a crop's side over its object's

let wanted = CROPS_AT_A_TIME;
let listed = [];

function crop(object, result) {
  const canvas = html("canvas", { width: CROP_PX, height: CROP_PX });
  const { picture } = viewer;
  const paint = () => {
    const scale = picture.naturalWidth / result.width;
    const side = SURROUNDINGS * Math.max(object.width, object.height) * scale;
    const { x, y } = centreOf(object);
    canvas.getContext("2d").drawImage(picture, x * scale - side / 2, y * scale - side / 2, side, side, 0, 0, CROP_PX, CROP_PX);
  };
  if (picture.naturalWidth && picture.complete) paint();
  else picture.addEventListener("load", paint);
  return canvas;
}

const cropButtons = () => byId("crops").querySelectorAll("button");

function markPicked() {
  press(cropButtons(), (each) => Number(each.dataset.id) === viewer.picked);
  for (const each of byId("verdicts").children) each.disabled = !listed.some(({ id }) => id === viewer.picked);
}

function pick(object) {
  viewer.pick(object);
  markPicked();
}

// Moves on to the next crop, so that one key for each goes through them all.
function judgePicked(editor, verdict) {
  const index = listed.findIndex(({ id }) => id === viewer.picked);
  if (index < 0) return;
  const next = listed[index + 1] ?? listed[index];
  judge(editor, listed[index], verdict);
  pick(next);
  byId("crops").querySelector("[aria-pressed=true]")?.focus();
}

// An uncounted object whose label counts elsewhere lies outside the area. No verdict on it matters, so it comes last.
function leastCertainFirst(objects) {
  const countedLabels = new Set(objects.filter((each) => each.counted).map((each) => each.label));
  const isOutside = (each) => !each.counted && countedLabels.has(each.label);
  return objects.toSorted((a, b) => isOutside(a) - isOutside(b) || a.score - b.score);
}

export function showGallery(result) {
  listed = leastCertainFirst(result.objects.filter(({ id }) => id !== undefined)).slice(0, wanted);
  const item = (object) => {
    const attributes = { "data-id": object.id, title: `Score ${object.score.toFixed(2)}`, onfocus: () => pick(object) };
    return html("li", {}, button([crop(object, result), object.label], () => pick(object), attributes));
  };
  fillOnChange("crops", listed.map(({ id, label }) => [id, label]), () => listed.map(item));
  byId("more-crops").hidden = result.objects.length <= wanted;
  byId("verdicts").hidden = !isEditable(result);
  markPicked();
}

export function setUpGallery(editor, assay) {
  fill("verdicts", verdicts(assay).map((each) => button(each.title, () => judgePicked(editor, each), { title: `Key: ${each.key}` })));
  byId("more-crops").onclick = () => {
    wanted += CROPS_AT_A_TIME;
    showGallery(editor.shown);
  };
  byId("gallery").onkeydown = (event) => {
    const verdict = verdictFor(event, assay);
    const step = { ArrowRight: "nextSibling", ArrowLeft: "previousSibling" }[event.key];
    if (verdict || step) event.preventDefault();
    if (verdict && !event.repeat) judgePicked(editor, verdict);
    if (step) event.target.closest("li")?.[step]?.firstChild.focus();
  };
}
