// Crops of the objects, least certain first, and the galleries that the assay declares.

import { get } from "../shared/api.js";
import { button, byId, fill, fillOnChange, html, press } from "../shared/dom.js";
import { viewer } from "../shared/field-view.js";
import { caption, closeUp, closeUpAddress } from "../shared/gallery.js";
import { layers } from "../shared/layers.js";
import { centreOf } from "../shared/mark-layer.js";
import { toast } from "../shared/shell.js";
import { onGalleryKey, verdicts } from "../shared/verdicts.js";
import { isEditable, judge, keyInWords } from "./tools.js";

const CROPS_AT_A_TIME = 48;
const CROP_PX = 96;
const SURROUNDINGS = 2.2; // a crop's side over its object's

let editor, assay;
let wanted = CROPS_AT_A_TIME;
let listed = [];
let ranking = {}; // the daemon's order for a declared gallery
let picturesLoaded = 0;
let isFilling = false; // the focus is then put back by its place, which may have another object
const closeUps = new Map(); // by address, as the browser keeps none

const chosen = () => assay.galleries[byId("which-gallery").value];

const members = (objects, gallery) => objects.filter(({ label }) => !gallery.labels.length || gallery.labels.includes(label));

// It opens on the first gallery that holds anything.
function offerGalleries(objects) {
  const select = byId("which-gallery");
  const counts = assay.galleries.map((each) => members(objects, each).length);
  const titles = [...assay.galleries.map(({ title }, number) => `${title} (${counts[number]})`), "All, least certain first"];
  const value = select.value || [...counts, 1].findIndex(Boolean);
  fillOnChange("which-gallery", titles, () => titles.map((title, number) => html("option", { value: number }, title)));
  select.value = value;
}

function crop(object, result) {
  const canvas = html("canvas", { width: CROP_PX, height: CROP_PX });
  const { picture } = viewer;
  const scale = picture.naturalWidth / result.width;
  const side = SURROUNDINGS * Math.max(object.width, object.height) * scale;
  const { x, y } = centreOf(object);
  if (scale) canvas.getContext("2d").drawImage(picture, x * scale - side / 2, y * scale - side / 2, side, side, 0, 0, CROP_PX, CROP_PX);
  return [canvas, object.label];
}

function exhibit(object, result) {
  const shown = { result_id: result.id, object, span: ranking.spans.get(object.id) };
  const address = closeUpAddress(shown, chosen(), layers.level);
  if (!closeUps.has(address)) closeUps.set(address, closeUp(address, shown, chosen()));
  return [closeUps.get(address), html("span", { class: "caption" }, caption(object, chosen(), assay.levels, layers.level))];
}

const pickedButton = () => byId("crops").querySelector("[aria-pressed=true]");

function pick(object) {
  if (object.id === viewer.picked) return;
  viewer.lookAt(object);
  viewer.pick(object);
}

// Moves on to the next crop, so that one key for each goes through them all.
function judgePicked(verdict) {
  const index = listed.findIndex(({ id }) => id === viewer.picked);
  if (index < 0) return;
  const [object, next] = [listed[index], listed[index + 1] ?? listed[index]];
  pick(next);
  judge(editor, object, verdict);
  pickedButton()?.focus();
}

// An uncounted object whose label counts elsewhere lies outside the area. No verdict on it matters, so it comes last.
function leastCertainFirst(objects) {
  const countedLabels = new Set(objects.filter((each) => each.counted).map((each) => each.label));
  const isOutside = (each) => !each.counted && countedLabels.has(each.label);
  return objects.toSorted((a, b) => isOutside(a) - isOutside(b) || a.score - b.score);
}

// Those that were listed keep their places, so that a verdict does not shuffle the ones still to be judged.
async function rank({ id, revision }, number) {
  if (ranking.number === number && ranking.revision === revision) return;
  const asked = (ranking = { number, revision, spans: ranking.number === number ? ranking.spans : undefined });
  const spans = new Map((await get(`results/${id}/galleries/${number}`)).spans);
  if (asked !== ranking) return;
  ranking.spans = new Map([...(ranking.spans ?? []), ...[...spans].filter(([each]) => !ranking.spans?.has(each))]);
  showGallery();
}

function inOrder(result) {
  const [gallery, objects] = [chosen(), result.objects.filter(({ id }) => id !== undefined)];
  if (!gallery) return leastCertainFirst(objects);
  rank(result, byId("which-gallery").value).catch((error) => toast(error.message, "fault"));
  const belonging = new Map(members(objects, gallery).map((each) => [each.id, each]));
  return [...(ranking.spans?.keys() ?? [])].map((id) => belonging.get(id)).filter(Boolean);
}

export function showGallery() {
  const result = editor.shown;
  offerGalleries(result.objects);
  const gallery = chosen();
  const all = inOrder(result);
  listed = all.slice(0, wanted);
  const item = (object) => {
    const attributes = { "data-id": object.id, title: `Score ${object.score.toFixed(2)}`, onfocus: () => isFilling || pick(object) };
    return html("li", {}, button((gallery ? exhibit : crop)(object, result), () => pick(object), attributes));
  };
  const state = gallery ? [gallery.title, layers.level, listed] : [picturesLoaded, listed.map(({ id, label }) => [id, label])];
  const hadFocus = byId("crops").contains(document.activeElement);
  isFilling = true;
  fillOnChange("crops", state, () => listed.map(item));
  isFilling = false;
  press(byId("crops").querySelectorAll("button"), (each) => Number(each.dataset.id) === viewer.picked);
  if (hadFocus) pickedButton()?.focus();
  byId("crops").classList.toggle("captioned", Boolean(gallery?.caption.length));
  const isEmpty = !all.length && (!gallery || ranking.spans);
  const order = gallery ? layers.gainInWords && `All are brightened ${layers.gainInWords}. ` : "Least certain first. ";
  fill("gallery-hint", isEmpty ? "This field has none." : `${order}Pick one, then say what it is.`);
  byId("more-crops").hidden = all.length <= wanted;
  byId("verdicts").hidden = !isEditable(result);
  for (const each of byId("verdicts").children) each.disabled = !pickedButton();
}

export function setUpGallery(fieldEditor, declared) {
  [editor, assay] = [fieldEditor, declared];
  fill("verdicts", verdicts(assay).map((each) => button(each.title, () => judgePicked(each), { title: keyInWords(each) })));
  byId("which-gallery").hidden = !assay.galleries.length;
  byId("which-gallery").onchange = () => {
    wanted = CROPS_AT_A_TIME;
    showGallery();
  };
  byId("more-crops").onclick = () => {
    wanted += CROPS_AT_A_TIME;
    showGallery();
  };
  byId("canvas").addEventListener("picture", () => {
    picturesLoaded++;
    if (!byId("gallery").hidden) showGallery();
  });
  byId("gallery").onkeydown = (event) => onGalleryKey(event, assay, judgePicked);
}
