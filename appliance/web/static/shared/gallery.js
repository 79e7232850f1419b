// Close-ups of objects, as one of an assay's galleries declares them.

import { query } from "./api.js";
import { html } from "./dom.js";
import { atLevel, measureInWords } from "./measures.js";

const SIDE_PX = 160;

// An exhibit has the `result_id` of its field, its `object`, and the `span` of pixels to show.
export const closeUpAddress = ({ result_id, object, span }, gallery, level) =>
  `/api/results/${result_id}/objects/${object.id}/close-up${query({ turn_by: gallery.turn_by, span, level })}`;

export function caption(object, gallery, levels, level = levels?.usual) {
  const measures = { ...object.measures, ...atLevel(object.measures, levels, level) };
  const lines = gallery.caption.filter((key) => (measures[key] ?? "") !== "").map((key) => measureInWords(key, measures[key]));
  return [
    html("strong", {}, object.label),
    !object.counted && html("span", {}, "not counted"),
    lines.map(({ title, text }) => html("span", {}, `${title}: ${text}`)),
  ];
}

// Among neighbours, corners tell which one is meant. They would not fit one that is turned.
export function closeUp(address, { object, span }, gallery) {
  const picture = html("img", { src: address, width: SIDE_PX, height: SIDE_PX, loading: "lazy", alt: "" });
  const corners = html("span", { class: "corners" });
  Object.assign(corners.style, { width: `${(100 * object.width) / span}%`, height: `${(100 * object.height) / span}%` });
  return html("span", { class: "close-up" }, picture, !gallery.turn_by && corners);
}
