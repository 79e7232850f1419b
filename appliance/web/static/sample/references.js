// Saving, retiring and choosing the lab's references.

import { get, post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { button, html } from "../shared/dom.js";
import { fields, time } from "../shared/format.js";
import { checkInput, selectInput, textInput } from "../shared/inputs.js";
import { by } from "../shared/person.js";
import { acting, toast } from "../shared/shell.js";

const OFFERED_SAMPLES = 200;

const origin = ({ made_by, made_at, sample_ids }) =>
  `saved by ${made_by}, ${time(made_at)}, from ${sample_ids.length === 1 ? "sample" : "samples"} ${sample_ids.join(", ")}`;

const inUse = (saved) => saved.filter((each) => !each.retired_at);

export function referenceInWords(sample, reference, saved) {
  if (!reference) return inUse(saved).length || sample.signed_at ? "It is compared with none." : "Save samples of normal cells as a reference, to compare others with.";
  return [
    `“${reference.name}”, ${origin(reference)}.`,
    reference.sample_ids.includes(sample.id) && "This sample is part of it.",
    reference.retired_at && `It was retired by ${reference.retired_by}, ${time(reference.retired_at)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

async function save(sample) {
  const { samples } = await get("samples", { assay: sample.assay, limit: OFFERED_SAMPLES });
  const offered = [sample, ...samples.filter((each) => each.id !== sample.id)].filter((each) => each.pool.pooled);
  const ticks = offered.map((each) => checkInput(`${each.name} · ${time(each.counted_at)} · ${fields(each.pool.pooled)}`, each === sample));
  const name = textInput("Name of the reference", "", { required: true });
  openForm({
    title: "Save a reference",
    text: "It holds the ticked samples as they are now. Later changes to them do not reach it.",
    inputs: { name },
    layout: [name.element, html("div", { class: "choices" }, ticks.map((each) => each.element))],
    async submit(values) {
      const sample_ids = offered.filter((_, index) => ticks[index].read()).map((each) => each.id);
      if (!sample_ids.length) throw new Error("Tick at least one sample.");
      await post("references", { ...values, sample_ids, by: by() });
      toast(`Saved the reference “${values.name}”.`);
    },
  });
}

function retire(saved) {
  const options = inUse(saved).map((each) => [each.id, `${each.name} (${origin(each)})`]);
  openForm({
    title: "Retire a reference",
    text: "It can no longer be chosen. Samples that have chosen it keep it.",
    inputs: { id: selectInput("Reference", [["", "Choose…"], ...options], "", { required: true }) },
    confirm: "Retire",
    danger: true,
    submit: ({ id }) => post(`references/${id}/retire`, { by: by() }),
  });
}

function chooser(latest, saved) {
  const chosen = latest().reference_id;
  const offered = saved.filter((each) => !each.retired_at || each.id === chosen);
  const { control } = selectInput("", [["", "No reference"], ...offered.map((each) => [each.id, each.name])], chosen);
  control.ariaLabel = "Compare with";
  control.onchange = acting(async () => {
    const { id, revision } = latest();
    const reference_id = Number(control.value) || null;
    control.value = chosen ?? ""; // until the daemon has taken it
    await post(`samples/${id}/reference`, { reference_id, revision, by: by() });
  });
  return offered.length > 0 && control;
}

export const referenceChoice = (latest, saved) => [
  !latest().signed_at && chooser(latest, saved),
  button("Save as reference…", acting(() => save(latest()))),
  inUse(saved).length > 0 && button("Retire…", () => retire(saved)),
];
