// Files go to the well that they are dropped on, and never to any other sample.

import { toast } from "../shared/shell.js";
import { acceptFiles } from "../shared/uploads.js";

let sample;
const pickFiles = acceptFiles(() => ({ sample }));

export function pickFilesFor(sampleId) {
  sample = sampleId;
  pickFiles();
}

function markTarget(card) {
  for (const each of document.querySelectorAll(".well")) each.classList.toggle("target", each === card);
}

function aim(event) {
  const card = event.target.closest(".well");
  markTarget(null);
  sample = card?.dataset.sample;
  if (card) return;
  event.preventDefault();
  event.stopPropagation();
  toast("Drop the images on a well.", "fault");
}

window.addEventListener("dragover", (event) => markTarget(event.target.closest(".well")));
window.addEventListener("dragleave", () => markTarget(null));
window.addEventListener("drop", aim, { capture: true });
