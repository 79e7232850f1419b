// Teaching, rehearsing and promoting an assay's methods.

import { get, query } from "../shared/api.js";
import { byId, fill, fillOnChange, html } from "../shared/dom.js";
import { isRunning, lastJob, showJob } from "../shared/model-job.js";
import { follow, redraw } from "../shared/shell.js";
import { assayFileActions } from "./files.js";
import { methodCard } from "./methods.js";
import { qualityActions } from "./quality.js";
import { showRehearsal } from "./rehearsal.js";
import { showTeaching } from "./teaching.js";
import { changeLog, useRows } from "./uses.js";

const picker = byId("assay");

// The rehearsal that a person has opened. It gives way to a newer one.
let opened;

async function offerAssays(ofBench) {
  const { assays } = await get("choices");
  const asked = new URLSearchParams(location.search).get("assay");
  fill("assay", Object.entries(assays).map(([name, title]) => html("option", { value: name }, title)));
  picker.value = Object.hasOwn(assays, asked) ? asked : ofBench;
}

async function draw(status) {
  if (!picker.value) await offerAssays(status.assay);
  const assay = picker.value;
  const job = await lastJob(); // first, so that what a finished job made is in the rest
  const [models, { fields }] = await Promise.all(["models", "suggestions"].map((part) => get(`assays/${assay}/${part}`)));
  const isBusy = isRunning(job);
  const [newest] = models.rehearsals;
  function open(rehearsal) {
    opened = { rehearsal, newest: newest.id };
    redraw();
    byId("rehearsal").scrollIntoView();
  }
  showTeaching(models, fields, isBusy);
  showJob("job", job, assay);
  fillOnChange("model-files", [assay, models.reviewed], () => assayFileActions(models));
  fillOnChange("quality", [assay, models.reviewed], () => qualityActions(assay, models.reviewed));
  const state = [models.uses, models.methods, models.rehearsals, models.changes, isBusy];
  fillOnChange("uses", [assay, state], () => useRows(models, isBusy));
  fillOnChange("methods", [assay, state], () => models.methods.map((each) => methodCard(models, each, isBusy, open)));
  fillOnChange("changes", models.changes, () => changeLog(models.changes));
  await showRehearsal(models, newest && opened?.newest === newest.id ? opened.rehearsal : newest);
}

picker.onchange = () => {
  history.replaceState(null, "", query({ assay: picker.value }));
  redraw();
};

follow(draw);
