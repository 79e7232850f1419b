// Live: the camera's picture with its marks, and the sample that is being counted.

import { get, post } from "../shared/api.js";
import { assayNamed } from "../shared/assays.js";
import { byId } from "../shared/dom.js";
import { openNewSample } from "../shared/new-sample.js";
import { showCollecting } from "../shared/sample-strip.js";
import { acting, follow, toast } from "../shared/shell.js";
import { showCount } from "./count.js";
import { onFootSwitch } from "./foot-switch.js";
import { openObjectives } from "./objectives.js";
import { showCamera } from "./picture.js";
import { showSetup } from "./setup.js";
import { showSimulator } from "./simulator.js";

async function draw({ camera, collecting, assay: launched }) {
  byId("no-camera").hidden = Boolean(camera);
  byId("live").hidden = byId("collecting").hidden = !camera;
  if (!camera) return;
  const [live, sample] = await Promise.all([get("live"), collecting && get(`samples/${collecting}`)]);
  await showCollecting(sample, launched);
  const assay = await assayNamed(sample?.assay ?? launched);
  showCount(sample, assay, live.advice);
  showSetup(live, camera, assay);
}

function showEachStatus({ camera }) {
  showCamera(camera);
  showSimulator(camera?.stage);
}

byId("new-sample").onclick = acting(openNewSample);
byId("typed-objectives").onclick = acting(() => openObjectives({ canMeasure: false }));
byId("capture").onclick = acting(async () => {
  const { state, message } = await post("live/capture");
  toast(state === "taken" ? message : `Not captured. ${message}`, state === "taken" ? "good" : "caution");
});
onFootSwitch(() => byId("live").hidden || byId("capture").click());

follow(draw, showEachStatus);
