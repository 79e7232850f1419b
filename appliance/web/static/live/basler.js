// A Basler camera's settings.

import { patch } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { html } from "../shared/dom.js";
import { checkInput, numberInput, readAll, textInput } from "../shared/inputs.js";

// Numbers that are given all together, or not at all.
function several(titles, values) {
  const parts = titles.map((title, index) => numberInput(title, values?.[index], { least: 0 }));
  function read() {
    const numbers = Object.values(readAll(parts));
    if (numbers.every((each) => each === null)) return null;
    if (numbers.includes(null)) throw new Error(`Give all of these, or none: ${titles.join(", ").toLowerCase()}.`);
    return numbers;
  }
  return { element: html("div", { class: "several" }, parts.map((each) => each.element)), read };
}

export function openBasler(settings) {
  const inputs = {
    exposure_ms: numberInput("Exposure, ms", settings.exposure_ms, { positive: true }),
    gain_db: numberInput("Gain, dB", settings.gain_db, { least: 0 }),
    pixel_format: textInput("Pixel format", settings.pixel_format),
    white_balance: several(["Red factor", "Green factor", "Blue factor"], settings.white_balance),
    region: several(["Left, px", "Top, px", "Width, px", "Height, px"], settings.region),
    gige: checkInput("Look on the network (GigE), by broadcast, instead of USB", settings.gige),
  };
  const elements = Object.values(inputs).map((each) => each.element);
  openForm({
    title: "Camera",
    text: "What is left empty stays as the camera has it. A pixel format is named as in pylon: Mono12, BayerRG8.",
    inputs,
    layout: [html("div", { class: "several" }, elements.slice(0, 3)), elements.slice(3)],
    submit: (values) => patch("live", { basler: { ...settings, ...values, pixel_format: values.pixel_format || null } }),
  });
}
