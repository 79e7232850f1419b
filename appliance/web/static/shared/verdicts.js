// What an object can be said to be, and the key for each.

import { isTyping } from "./dom.js";
import { sentence } from "./format.js";

const LABEL_KEYS = "123456789qwert"; // 0 fits the picture

// With no `label`, it is nothing and is removed.
export const verdicts = (assay) => [
  ...assay.labels.map(({ name }, index) => ({ title: sentence(name), label: name, key: LABEL_KEYS[index] })),
  { title: "Remove", key: "x" },
];

export function verdictFor(event, assay) {
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  return verdicts(assay).find(({ key }) => key === (event.key === "Delete" ? "x" : event.key));
}

// In a gallery, a verdict's key judges the picked object, and the arrows pick its neighbours.
export function onGalleryKey(event, assay, judge) {
  const verdict = verdictFor(event, assay);
  const tile = event.target.closest("li");
  const step = tile && { ArrowRight: "nextSibling", ArrowLeft: "previousSibling" }[event.key];
  if (verdict || step) event.preventDefault();
  if (verdict && !event.repeat) judge(verdict);
  if (step) tile[step]?.firstChild.focus();
}

export const editFor = ({ label }, object) => (label ? { kind: "relabel", object_id: object.id, label } : { kind: "remove", object_id: object.id });
