// An assay's settings in words and as a form's inputs, from their JSON schema.

import { html } from "./dom.js";
import { numberInput, readAll, selectInput, textInput } from "./inputs.js";

export function schemaOf(assay, key) {
  const schema = assay.settings_schema.properties[key] ?? {};
  return { title: key, ...schema.anyOf?.find((option) => option.type !== "null"), ...schema };
}

const exact = (number) => Number(number.toPrecision(6));

export function inWords(assay, key, value) {
  if (value === null) return "not given";
  // "1:2" means two different things at the bench; "1+1" means one.
  if (key === "dilution") return value === 1 ? "undiluted" : `1+${exact(value - 1)}`;
  if (typeof value === "boolean") return value ? "yes" : "no";
  return schemaOf(assay, key).titles?.[value] ?? String(value);
}

export const requiredInWords = (assay, values) =>
  Object.keys(assay.required_settings)
    .map((key) => inWords(assay, key, values[key]))
    .join(", ");

export const changesInWords = (assay, changes) =>
  Object.entries(changes).map(
    ([key, { from, to }]) => `${schemaOf(assay, key).title}: ${inWords(assay, key, from)} → ${inWords(assay, key, to)}`,
  );

function volumes(dilution) {
  const addedBefore = dilution && exact(dilution - 1);
  const parts = {
    sample: numberInput("Sample volume", dilution && 1, { required: true, positive: true }),
    added: numberInput("Dye and diluent added", addedBefore, { required: true, least: 0 }),
  };
  const pair = html("div", { class: "pair" }, parts.sample.element, parts.added.element);
  return {
    element: html("fieldset", {}, pair, html("p", { class: "quiet" }, "Both in one unit, such as µL. Undiluted: add 0.")),
    complain: parts.added.complain,
    read() {
      const { sample, added } = readAll(parts);
      return sample === 1 && added === addedBefore ? dilution : (sample + added) / sample;
    },
  };
}

export function settingInput(assay, key, value, { explained } = {}) {
  if (key === "dilution") return volumes(value);
  const schema = schemaOf(assay, key);
  const required = key in assay.required_settings || (schema.default !== null && schema.type !== "string");
  const options = { required, hint: explained && schema.description };
  const choices = schema.type === "boolean" ? [true, false] : schema.enum;
  if (!choices) return (schema.type === "string" ? textInput : numberInput)(schema.title, value, options);
  const titled = choices.map((choice) => [choice, inWords(assay, key, choice)]);
  return selectInput(schema.title, schema.default === null ? [["", "Choose…"], ...titled] : titled, value, options);
}

// One input for all the settings: the facts that no image holds in view, and the rest folded away.
export function settingsInput(assay, values = {}) {
  const keys = Object.keys(assay.settings_schema.properties);
  const isRequired = (key) => key in assay.required_settings;
  const isInView = (key) => isRequired(key) || Boolean(schemaOf(assay, key).in_view);
  const valueOf = (key) => (key in values ? values[key] : schemaOf(assay, key).default);
  const inputs = Object.fromEntries(keys.map((key) => [key, settingInput(assay, key, valueOf(key), { explained: !isRequired(key) })]));
  const elements = (wanted) => keys.filter((key) => isInView(key) === wanted).map((key) => inputs[key].element);
  const more = html("details", {}, html("summary", {}, keys.some(isInView) ? "More settings" : "Settings"), html("div", { class: "pair" }, elements(false)));
  const element = html("div", { class: "pair settings" }, elements(true), elements(false).length && more);
  return { element, inputs, read: () => readAll(inputs) };
}
