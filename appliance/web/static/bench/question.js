// Asks for the facts that no image holds, and shows those in force.

import { post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { byId, fill } from "../shared/dom.js";
import { fields } from "../shared/format.js";
import { checkInput } from "../shared/inputs.js";
import { by } from "../shared/person.js";
import { requiredInWords, schemaOf, settingInput } from "../shared/settings.js";
import { acting } from "../shared/shell.js";

function openSettings(assay, settings) {
  const open = Object.keys(assay.required_settings).filter((key) => !settings.fixed.includes(key));
  const inputs = Object.fromEntries(open.map((key) => [key, settingInput(assay, key, settings.values[key])]));
  if (settings.waiting || settings.missing.length) inputs.earlier = checkInput("Also for earlier fields that have none", true);
  const fixed = settings.fixed.length ? ` Fixed when Scopeside was started: ${settings.fixed.join(", ")}.` : "";
  openForm({
    title: "Settings for new fields",
    text: `Fields and samples that already have these settings keep theirs.${fixed}`,
    inputs,
    submit: ({ earlier = false, ...values }) => post("settings", { values, by: by(), complete_waiting: earlier }),
  });
}

function question(assay, { missing, waiting }) {
  const asked = missing.length ? missing : Object.keys(assay.required_settings);
  const facts = asked.map((key) => schemaOf(assay, key).title.toLowerCase()).join(" and ");
  if (!missing.length) return `Which ${facts} did ${fields(waiting)} from before have?`;
  return `Which ${facts}? ${waiting ? `The answer completes ${fields(waiting)} so far.` : "No image can tell."}`;
}

// A sample that is collecting has its own settings, so the bench's are then not asked for. Nor are they of someone
// whose newest field is another assay's.
export function showQuestion(assay, settings, { isCollecting, newest }) {
  const isOtherWork = isCollecting || (newest && newest.assay !== assay.name);
  const usual = Object.fromEntries(settings.missing.map((key) => [key, assay.required_settings[key]]));
  byId("question").hidden = !settings.waiting && (isOtherWork || !settings.missing.length);
  byId("change-settings").hidden = isCollecting || settings.missing.length > 0 || !Object.keys(assay.required_settings).length;
  fill("question-text", question(assay, settings));
  fill("usual", requiredInWords(assay, { ...settings.values, ...usual }));
  fill("change-settings", requiredInWords(assay, settings.values));
  byId("usual").onclick = acting(() => post("settings", { values: usual, by: by() }));
  byId("other").onclick = byId("change-settings").onclick = () => openSettings(assay, settings);
}
