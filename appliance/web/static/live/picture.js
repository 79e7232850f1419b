// The camera's picture. The next frame is asked for only once the last is drawn, so none ever queue.

import { get } from "../shared/api.js";
import { assayNamed } from "../shared/assays.js";
import { byId, fill, fillOnChange } from "../shared/dom.js";
import { legend, viewer } from "../shared/field-view.js";
import { sentence } from "../shared/format.js";
import { layers, offerLayers, showGain } from "../shared/layers.js";

const TONES = { taken: "good", fault: "fault", unusable: "caution", unsure: "caution", blurred: "caution", blank: "caution", "badly-lit": "caution" };
const LONG_MESSAGE = 60;
const RETRY_MS = 1000;

let isFollowing = false;

function showOutcome({ state, message }) {
  fillOnChange("outcome", message, () => sentence(message));
  byId("outcome").classList.toggle("long", message.length > LONG_MESSAGE);
  byId("caption").className = TONES[state] ?? "";
}

function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return createImageBitmap(new Blob([bytes]));
}

async function show({ jpeg, tint: png, outlines, gain, result, focus, exposure_warning, outcome }) {
  const [picture, tint, assay] = await Promise.all([decode(jpeg), png && decode(png), assayNamed(result.assay)]);
  const { labels } = assay;
  offerLayers(assay);
  showGain(gain, { stays: true });
  // A frame that could not be analysed has no size of its own.
  const size = { width: result.width ?? picture.width, height: result.height ?? picture.height };
  const shown = { ...result, ...size, review: { corrections: [] } };
  viewer.showFrame(shown, labels, { picture, tint, outlines });
  fillOnChange("legend", [shown.guides.length, shown.objects.map((each) => [each.label, each.counted]).sort()], () => legend(shown, labels));
  byId("focus-meter").value = focus ?? 0;
  byId("exposure").hidden = !exposure_warning;
  fillOnChange("exposure", exposure_warning, () => exposure_warning);
  showOutcome(outcome);
}

async function followFrames() {
  for (let after = 0; ; ) {
    await new Promise(requestAnimationFrame); // never comes in a hidden tab, so the camera can idle
    try {
      const { part, level, brighten } = layers;
      const frame = await get("live/frame", { after, part, level, brighten });
      if (frame) await show(frame);
      after = frame?.number ?? after;
    } catch (error) {
      showOutcome({ state: "fault", message: error.message });
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export function showCamera(camera) {
  if (!camera) return;
  if (!isFollowing) followFrames();
  isFollowing = true;
  const isLive = camera.state === "live";
  byId("veil").hidden = isLive;
  if (isLive) return;
  fill("veil", `The camera is ${camera.state}`);
  byId("focus-meter").value = 0;
  showOutcome({ state: "waiting", message: "Waiting for the camera…" });
}
