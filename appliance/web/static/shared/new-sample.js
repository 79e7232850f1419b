// The form that starts a sample.

import { get, post, remove } from "./api.js";
import { assayNamed } from "./assays.js";
import { openForm } from "./dialog.js";
import { button, html } from "./dom.js";
import { selectInput, textInput } from "./inputs.js";
import { objectiveInput } from "./objective.js";
import { by, personsName, rememberPerson } from "./person.js";
import { settingsInput } from "./settings.js";
import { acting, redraw } from "./shell.js";

const LAST_START = "scopeside.start";

const keyOf = ({ assay, name }) => `${assay} ${name ?? ""}`;

export function detailInputs(sample) {
  return {
    name: textInput("Name or barcode", sample.name, { required: true }),
    operator: textInput("Operator", sample.operator),
    culture: textInput("Culture, for its growth curve", sample.culture),
    notes: textInput("Notes", sample.notes, { lines: 1 }),
  };
}

// What the form starts from: the bench as it is, a saved protocol, or another assay's defaults.
async function startingPoints() {
  const [status, bench, { protocols }, { assays }] = await Promise.all(["status", "settings", "protocols", "choices"].map((path) => get(path)));
  const others = Object.keys(assays).filter((name) => name !== status.assay);
  // The chamber stays from one sample to the next. A dilution is never assumed.
  const [last] = (await get("samples", { assay: status.assay, limit: 1 })).samples;
  const kept = bench.missing.filter((key) => last && key !== "dilution").map((key) => [key, last.settings[key]]);
  return [
    { title: `${assays[status.assay]}, as set below`, assay: status.assay, settings: { ...bench.values, ...Object.fromEntries(kept) } },
    ...protocols.map((protocol) => ({ ...protocol, title: protocol.name })),
    ...others.map((assay) => ({ title: `${assays[assay]}, as set below`, assay })),
  ];
}

export async function openNewSample() {
  const [starts, { objectives }] = await Promise.all([startingPoints(), get("objectives")]);
  const assays = await Promise.all(starts.map((each) => assayNamed(each.assay)));
  const last = Math.max(0, starts.findIndex((each) => keyOf(each) === localStorage.getItem(LAST_START)));
  const details = detailInputs({ operator: personsName() });
  const start = selectInput("Assay or protocol", starts.map((each, index) => [index, each.title]), last);
  const objective = objectiveInput(objectives, "None");
  const inputs = { ...details, objective, saveAs: textInput("Save these settings as a protocol named", "") };
  const holder = html("div");
  const chosen = () => starts[start.control.value];
  const forget = button("Forget this protocol", acting(forgetChosen), { class: "plain" });

  function showSettings() {
    inputs.settings = settingsInput(assays[start.control.value], chosen().settings);
    holder.replaceChildren(inputs.settings.element);
    objective.control.value = objectives.find((each) => each.name === chosen().objective?.name)?.name ?? "";
    forget.hidden = !chosen().name;
    const { sampling } = assays[start.control.value];
    details.culture.element.hidden = !sampling;
    objective.control.options[0].text = sampling ? "None: from the ruling or the file" : "None: from the file";
  }

  async function forgetChosen() {
    await remove(`protocols/${chosen().id}`);
    start.control.selectedOptions[0].remove();
    showSettings();
  }

  async function submit({ saveAs, settings, ...given }) {
    const recipe = { assay: chosen().assay, method: chosen().method, settings, objective: given.objective ?? "" };
    const protocol = saveAs ? (await post("protocols", { name: saveAs, ...recipe, by: by() })).name : chosen().name;
    if (given.operator) rememberPerson(given.operator);
    await post("samples", { ...given, ...recipe, protocol, collect: true, by: by() });
    localStorage.setItem(LAST_START, keyOf({ assay: recipe.assay, name: protocol }));
    redraw();
  }

  start.control.onchange = showSettings;
  start.element.append(forget);
  showSettings();
  const pair = (...parts) => html("div", { class: "pair" }, parts.map((each) => each.element));
  const layout = [pair(details.name, details.operator, start, objective), holder, pair(details.culture, details.notes, inputs.saveAs)];
  openForm({ title: "New sample", inputs, layout, confirm: "Start", submit });
}
