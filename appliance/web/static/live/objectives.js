// The saved objectives, and the form that measures another.

import { get, post, remove } from "../shared/api.js";
import { assayNamed } from "../shared/assays.js";
import { openForm } from "../shared/dialog.js";
import { button, html } from "../shared/dom.js";
import { numberInput, selectInput, textInput } from "../shared/inputs.js";
import { objectiveInWords } from "../shared/objective.js";
import { settingInput } from "../shared/settings.js";
import { acting, toast } from "../shared/shell.js";

const WAYS = { chamber: "A chamber's ruling in view", division_um: "The stage micrometer in view", um_per_px: "A number that I type" };

function savedRow(objective) {
  const forget = acting(() => remove(`objectives/${objective.id}`).then(() => row.remove()));
  const row = html(
    "li",
    {},
    html("span", { class: "grow" }, objectiveInWords(objective)),
    html("span", { class: "quiet" }, objective.origin),
    button("Forget", forget, { class: "plain" }),
  );
  return row;
}

export async function openObjectives({ canMeasure, hasChamber }) {
  const [{ objectives }, bench, chambers] = await Promise.all([get("objectives"), get("settings"), assayNamed("hemocytometer")]);
  const known = {
    chamber: settingInput(chambers, "chamber", bench.values.chamber),
    division_um: numberInput("Between its finest ticks, µm", 10, { required: true, positive: true }),
    um_per_px: numberInput("Pixel size, µm", null, { required: true, positive: true }),
  };
  const ways = Object.entries(WAYS).filter(([key]) => canMeasure || key === "um_per_px");
  const way = selectInput("Pixel size from", ways, canMeasure && !hasChamber ? "division_um" : ways[0][0]);
  const inputs = { name: textInput("Name, such as 10×", "", { required: true }) };
  const holder = html("div");

  function showWay() {
    for (const key of Object.keys(known)) delete inputs[key];
    inputs[way.control.value] = known[way.control.value];
    holder.replaceChildren(known[way.control.value].element);
  }

  async function submit(values) {
    const saved = await post("um_per_px" in values ? "objectives" : "objectives/measure", values);
    toast(`Saved ${objectiveInWords(saved)}. Choose it when you start a sample.`);
  }

  inputs.name.control.autofocus = true; // or Enter would forget the first in the list
  way.control.onchange = showWay;
  showWay();
  const layout = [objectives.length && html("ul", { class: "saved" }, objectives.map(savedRow)), inputs.name.element, way.element, holder];
  openForm({ title: "Objectives", inputs, layout, submit });
}
