// What can be done to a sample. Each form sends the revision that was shown when it opened.

import { get, patch, post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { button, html } from "../shared/dom.js";
import { openExport } from "../shared/export.js";
import { resultOf } from "../shared/figures.js";
import { fields, headlinesInWords } from "../shared/format.js";
import { momentInput, textInput } from "../shared/inputs.js";
import { detailInputs } from "../shared/new-sample.js";
import { objectiveInput } from "../shared/objective.js";
import { by, nameInput, rememberPerson } from "../shared/person.js";
import { openReanalysis } from "../shared/reanalyse.js";
import { settingsInput } from "../shared/settings.js";
import { acting } from "../shared/shell.js";
import { wellNote } from "./well.js";

export const change = (sample, values) => patch(`samples/${sample.id}`, { ...values, revision: sample.revision, by: by() });

const editDetails = (sample) =>
  openForm({
    title: "Sample details",
    inputs: { ...detailInputs(sample), counted_at: momentInput("Counted at", sample.counted_at) },
    submit: (values) => change(sample, values),
  });

const editSettings = async (sample, assay) =>
  openForm({
    title: "Correct the settings",
    text: "Every field of this sample is worked out again. Your corrections stay, and the change is recorded.",
    inputs: { settings: settingsInput(assay, sample.settings), objective: objectiveInput((await get("objectives")).objectives, "As it is") },
    submit: (values) => change(sample, values),
  });

async function sign(sample, assay) {
  const inputs = { by: nameInput() };
  inputs.by.control.autofocus = true; // and not the link to its slide
  const { counted, wanted } = sample.pool.progress ?? {};
  const shortfall = counted < wanted ? [`Only ${counted} of the ${wanted} wanted are counted.`] : [];
  const warnings = [...shortfall, ...resultOf(sample).warnings].map((each) => html("p", { class: "note caution" }, each));
  openForm({
    title: `Sign ${sample.name}`,
    text: "Signing locks the sample and its fields. It can be reopened, which is recorded.",
    inputs,
    layout: [await wellNote(sample, assay), html("p", { class: "note good" }, headlinesInWords(sample.pool.summary, assay)), warnings, inputs.by.element],
    confirm: "Sign",
    submit: (values) => post(`samples/${sample.id}/sign`, { ...values, revision: sample.revision }).then(() => rememberPerson(values.by)),
  });
}

const reopen = (sample) =>
  openForm({
    title: `Reopen ${sample.name}`,
    text: "The signature is withdrawn. It stays in the record, with your name and reason.",
    inputs: { by: nameInput(), reason: textInput("Reason", "", { required: true }) },
    confirm: "Reopen",
    submit: (values) => post(`samples/${sample.id}/reopen`, values),
  });

const erase = (sample) =>
  openForm({
    title: `Delete ${sample.name}?`,
    text:
      `Its names and ${fields(sample.fields.length)}, images included, are removed for good. Only a record of who did so ` +
      "and when is kept. Files in the watched folder are left as they are.",
    confirm: "Delete for good",
    danger: true,
    async submit() {
      await post(`samples/${sample.id}/delete`, { revision: sample.revision, by: by() });
      location.replace("/history?show=deletions");
    },
  });

const exportSample = (sample) => openExport("This sample and its fields, as reviewed.", { sample: sample.id });

// `latest()` gives the sample as it is shown at the moment of the click.
export function actions(latest, assay) {
  const action = (title, open, attributes) => button(title, acting(async () => open(latest(), assay)), attributes);
  const href = `/api/export?format=report&sample=${latest().id}`;
  const report = html("a", { class: latest().signed_at ? "button primary" : "button", href }, "Report");
  const outputs = latest().pool.pooled > 0 && [action("Export…", exportSample), report];
  const staging = assay.staging && latest().pool.pooled > 0 && html("a", { class: "button", href: `/staging/samples/${latest().id}` }, "Stages");
  const again = latest().fields.length > 0 && action("Analyse again…", (sample) => openReanalysis("samples", sample));
  if (latest().signed_at) return [staging, again, action("Reopen…", reopen), outputs];
  return [
    staging,
    action("Delete…", erase),
    action("Details…", editDetails),
    action("Settings…", editSettings),
    again,
    outputs,
    action("Sign…", sign, { class: "primary", disabled: latest().pool.pooled ? undefined : "" }),
  ];
}
