// Asks for the facts that no image holds, and shows those in force.

import { post } from "./api.js";
import { byId, fill } from "./dom.js";
import { fields } from "./format.js";
import { requiredInWords, schemaOf, settingField } from "./setting-fields.js";

const NAMELESS = "someone at the page";

function openForm(assay, settings, problem) {
  const inputs = Object.keys(assay.required_settings).map((key) => ({
    key,
    ...settingField(assay, key, settings.values[key], settings.fixed.includes(key)),
  }));
  fill("settings-fields", inputs.map((input) => input.element));
  byId("waiting-choice").hidden = !settings.waiting && !settings.missing.length;
  byId("complete-waiting").checked = true;
  showProblem(problem);
  byId("cancel").onclick = () => byId("settings").close();
  byId("settings-form").onsubmit = async (event) => {
    event.preventDefault();
    try {
      const open = inputs.filter((input) => !input.element.disabled);
      await post("settings", {
        values: Object.fromEntries(open.map((input) => [input.key, input.read()])),
        by: byId("by").value.trim() || NAMELESS,
        complete_waiting: byId("complete-waiting").checked,
      });
      byId("settings").close();
    } catch (error) {
      showProblem(error);
    }
  };
  byId("settings").showModal();
}

function showProblem(error) {
  fill("settings-error", error?.message);
  byId("settings-error").hidden = !error;
}

function question(assay, { missing, waiting }) {
  const asked = missing.length ? missing : Object.keys(assay.required_settings);
  const facts = asked.map((key) => schemaOf(assay, key).title.toLowerCase()).join(" and ");
  if (!missing.length) return `Which ${facts} did ${fields(waiting)} from before have?`;
  return `Which ${facts}? ${waiting ? `The answer completes ${fields(waiting)} so far.` : "No image can tell."}`;
}

export function showSettings(assay, settings) {
  const usual = Object.fromEntries(settings.missing.map((key) => [key, assay.required_settings[key]]));
  byId("question").hidden = !settings.missing.length && !settings.waiting;
  byId("change-settings").hidden = settings.missing.length > 0 || !Object.keys(assay.required_settings).length;
  fill("question-text", question(assay, settings));
  fill("usual", requiredInWords(assay, { ...settings.values, ...usual }));
  fill("change-settings", requiredInWords(assay, settings.values));
  byId("usual").onclick = () =>
    post("settings", { values: usual, by: NAMELESS }).catch((error) => openForm(assay, settings, error));
  byId("other").onclick = byId("change-settings").onclick = () => openForm(assay, settings);
}
