// The forms that put wells on a slide and change them.

import { get, patch, post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { button, html } from "../shared/dom.js";
import { fields, sentence, time } from "../shared/format.js";
import { checkInput, numberInput, readAll, selectInput, textInput } from "../shared/inputs.js";
import { by } from "../shared/person.js";
import { CONTROL_ROLES, titleOf, wellPath } from "./wells.js";

const addWells = (slide, wells) => post(`slides/${slide.id}/wells`, { wells, by: by() });

export const addControl = (slide, role) => addWells(slide, [{ role }]);

function contentsInputs({ role, specimen, dilution }) {
  return {
    role: selectInput("Role", ["patient", ...CONTROL_ROLES].map((each) => [each, sentence(each)]), role),
    specimen: textInput("Specimen", specimen),
    dilution: textInput("Dilution", dilution && `1:${dilution}`),
  };
}

const asSent = (values) => ({ ...values, dilution: values.dilution || null });

export function openAddWells(slide) {
  const last = slide.wells.findLast((each) => each.role === "patient");
  const lastSeries = slide.wells.filter((each) => each.role === "patient" && each.specimen === last.specimen && each.dilution);
  openForm({
    title: "Add wells",
    text: "Each specimen gets a well at each dilution.",
    inputs: {
      specimen: textInput("Specimens, one on each line", "", { required: true, lines: 4 }),
      dilution: textInput("Dilutions", lastSeries.map((each) => `1:${each.dilution}`).join(", "), { hint: "Such as 80, or 1:80, 1:160, 1:320." }),
    },
    confirm: "Add",
    submit(values) {
      const specimens = values.specimen.split("\n").filter((each) => each.trim());
      const dilutions = values.dilution.replace(/\s*([:/])\s*/g, "$1").split(/[\s,;]+/).filter(Boolean);
      return addWells(slide, specimens.flatMap((specimen) => (dilutions.length ? dilutions : [null]).map((dilution) => ({ specimen, dilution }))));
    },
  });
}

function candidateRow({ sample_id, name, counted_at, pooled, suggested }) {
  const [chosen, inputs] = [checkInput(name, false), contentsInputs(suggested)];
  const about = html("div", {}, chosen.element, html("span", { class: "quiet" }, `${fields(pooled)} · ${time(counted_at)}`));
  return {
    chosen,
    element: html("div", { class: "candidate", role: "group", "aria-label": name }, about, Object.values(inputs).map((each) => each.element)),
    read: () => ({ sample_id, ...asSent(readAll(inputs)) }),
  };
}

export async function openPickSamples(slide) {
  const rows = (await get(`slides/${slide.id}/candidates`)).candidates.map(candidateRow);
  if (!rows.length) throw new Error("There is no unsigned sample of this assay that is on no slide.");
  const tickAll = () => rows.forEach((each) => (each.chosen.control.checked = true));
  openForm({
    title: "Pick samples",
    text: "Tick those of this run. Role, specimen and dilution are guessed from each name, so check them.",
    layout: [html("p", {}, button("Tick all", tickAll)), rows.map((each) => each.element)],
    confirm: "Add",
    submit() {
      const chosen = rows.filter((each) => each.chosen.read());
      if (!chosen.length) throw new Error("Tick at least one sample.");
      return addWells(slide, chosen.toReversed().map((each) => each.read()));
    },
  });
}

const removeWell = (well, slide) =>
  openForm({
    title: `Take ${titleOf(well)} off the slide?`,
    text: `Its sample and fields stay, without a grade.${well.role === "patient" ? "" : " Every other well loses its grade too."}`,
    confirm: "Take off",
    danger: true,
    submit: () => post(`${wellPath(slide, well)}/remove`, { by: by() }),
  });

export function editWell(well, slide) {
  const inputs = { ...contentsInputs(well), position: numberInput("Position", well.position, { required: true, positive: true }) };
  const remove = (event) => {
    event.target.closest("dialog").close();
    removeWell(well, slide);
  };
  openForm({
    title: `Well ${well.position}`,
    inputs,
    layout: [html("div", { class: "pair" }, Object.values(inputs).map((each) => each.element)), html("p", {}, button("Take off the slide…", remove))],
    submit: (values) => patch(wellPath(slide, well), { ...asSent(values), by: by() }),
  });
}
