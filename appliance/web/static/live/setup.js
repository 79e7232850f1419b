// What is set once for a microscope: when to capture and stop, objectives, the flat field and the camera.

import { patch, post, remove } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { button, fillOnChange } from "../shared/dom.js";
import { checkInput, selectInput } from "../shared/inputs.js";
import { acting } from "../shared/shell.js";
import { openBasler } from "./basler.js";
import { openObjectives } from "./objectives.js";

const PRECISIONS = [0.05, 0.1, 0.15, 0.2];

const percent = (share) => `${Number((100 * share).toPrecision(3))}%`;

function openCounting(settings, { sampling }) {
  const choices = [...new Set([...PRECISIONS, settings.precision])].sort().map((each) => [each, `Within ${percent(each)}`]);
  openForm({
    title: "Counting",
    inputs: {
      ...(sampling && { precision: selectInput("Count until", choices, settings.precision, { hint: "Half the margin takes four times the cells." }) }),
      hands_free: checkInput("Capture new fields with no key pressed", settings.hands_free),
    },
    submit: ({ precision = settings.precision, hands_free }) => patch("live", { precision: Number(precision), hands_free }),
  });
}

const openFlatField = (dustShare) =>
  openForm(
    dustShare === null
      ? {
          title: "Flat field",
          text: "It evens out the light and hides dust on the camera. Show clean glass with no ruling and no cells, lit as for counting. Fluorescence is left as it is.",
          confirm: "Take it",
          submit: () => post("live/flat-field"),
        }
      : {
          title: "Flat field",
          text: `One is in use, and masks ${percent(dustShare)} of the picture. Remove it and take another after changing the objective or the light.`,
          confirm: "Remove it",
          submit: () => remove("live/flat-field"),
        },
  );

export function showSetup({ settings, dust_share }, { kind }, assay) {
  const precision = assay.sampling ? `, ±${percent(settings.precision)}` : "";
  fillOnChange("setup", [settings, dust_share, assay.name], () => [
    button(`${settings.hands_free ? "Hands-free" : "By hand"}${precision}…`, () => openCounting(settings, assay)),
    button("Objectives…", acting(() => openObjectives({ canMeasure: true, hasChamber: Boolean(assay.sampling) }))),
    !assay.controls && button(`Flat field: ${dust_share === null ? "off" : "on"}…`, () => openFlatField(dust_share)),
    kind === "basler" && button("Camera…", () => openBasler(settings.basler)),
  ]);
}
