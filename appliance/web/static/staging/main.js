// Staging the objects of a sample or a field.

import { badge, byId, fill, press } from "../shared/dom.js";
import { follow, idInAddress, redraw } from "../shared/shell.js";
import { setUpConfirming, showConfirming } from "./confirming.js";
import { isOfSample, Queue } from "./queue.js";
import { showTeaching } from "./teaching.js";

const queue = new Queue();
const tabs = [...byId("tabs").children];

async function draw() {
  await queue.load();
  fill("back", `‹ ${queue.name}`);
  fill("standing", queue.signed && badge("✓ Signed", "good"));
  showConfirming();
  if (!byId("teaching").hidden) await showTeaching(queue);
}

for (const tab of tabs) {
  tab.onclick = () => {
    press(tabs, (each) => each === tab);
    for (const each of tabs) byId(each.dataset.tab).hidden = each !== tab;
    redraw();
  };
}

byId("back").href = `/${isOfSample ? "samples" : "fields"}/${idInAddress()}`;
window.addEventListener("beforeunload", (event) => queue.isSaving && event.preventDefault());
setUpConfirming(queue);
follow(draw);
