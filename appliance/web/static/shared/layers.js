// What is laid over the picture: the assay's parts and one level's marks. It also brightens a dim picture.

import { byId, fill, html, isTyping } from "./dom.js";

const LEAST_GAIN = 1.1; // less would not be seen

// `part` and `level` are as the API takes them. `gainInWords` is empty for a picture that is not dim.
export const layers = { part: [], level: undefined, brighten: false, gainInWords: "", onChange() {} };

let assay, isOfSlide, partBoxes, slider, brightening;

function check(checked, ...title) {
  const box = html("input", { type: "checkbox", checked: checked ? "" : undefined });
  return { box, element: html("label", {}, box, title) };
}

function patch(colour) {
  const element = html("span", { class: "patch", "aria-hidden": true });
  element.style.background = colour;
  return element;
}

function read() {
  layers.part = partBoxes.flatMap(({ box }, index) => (box.checked ? [index + 1] : []));
  layers.level = slider && Number(slider.value);
  layers.brighten = brightening.box.checked;
  if (slider) fill("level-number", `${layers.level}${layers.level === assay.levels.usual ? " (usual)" : ""}`);
}

function change() {
  read();
  layers.onChange();
}

export function offerLayers(declared, wholeSlide = false) {
  if (declared === assay && wholeSlide === isOfSlide) return;
  [assay, isOfSlide] = [declared, wholeSlide];
  const { parts, levels, sampling, controls } = assay;
  // Parts would hide a level's marks, or a whole slide's map. And where brightness is the finding, a field is first seen as it was taken.
  partBoxes = parts.map(({ name, colour }) => check(!levels && !wholeSlide, patch(colour), name));
  brightening = check(!sampling && !controls, html("span", { id: "gain" }));
  brightening.element.hidden = true;
  slider = levels ? html("input", { type: "range", min: 1, max: levels.count, value: levels.usual, "aria-label": levels.title }) : undefined;
  const level = slider && html("label", { title: "Keys: comma and full stop" }, patch(levels.colour), levels.title, slider, html("output", { id: "level-number" }));
  fill("layers", level, partBoxes.map((each) => each.element), brightening.element);
  read();
}

export const mayBrighten = () => !assay.sampling;

// A live picture would jump if the box came and went, so there it `stays`.
export function showGain(gain, { stays } = {}) {
  layers.gainInWords = mayBrighten() && gain >= LEAST_GAIN ? `×${Number(gain.toPrecision(2))}` : "";
  brightening.element.hidden = !layers.gainInWords && !(stays && mayBrighten());
  byId("gain").textContent = `Brighten ${layers.gainInWords}`;
}

byId("layers").oninput = change;

document.addEventListener("keydown", (event) => {
  if (!assay || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ",": -1, ".": 1 }[event.key];
  const showsParts = layers.part.length > 0;
  if (step && slider) slider.stepUp(step);
  else if (event.key === "p") for (const { box } of partBoxes) box.checked = !showsParts;
  else return;
  change();
});
