// A setting in words and as a form's field, from its JSON schema.

import { html } from "./dom.js";

export function schemaOf(assay, key) {
  const schema = assay.settings_schema.properties[key] ?? {};
  return { title: key, ...schema.anyOf?.find((option) => option.type !== "null"), ...schema };
}

const exact = (number) => String(Number(number.toPrecision(6)));

export function inWords(assay, key, value) {
  if (value === null) return "not given";
  // "1:2" means two different things at the bench; "1+1" means one.
  if (key === "dilution") return value === 1 ? "undiluted" : `1+${exact(value - 1)}`;
  return schemaOf(assay, key).titles?.[value] ?? String(value);
}

export const requiredInWords = (assay, values) =>
  Object.keys(assay.required_settings)
    .map((key) => inWords(assay, key, values[key]))
    .join(", ");

function numberIn(input) {
  const typed = input.value.trim();
  const name = input.labels[0].textContent;
  if (/^[1-9]\d{0,2},\d{3}$/.test(typed)) throw new Error(`${name}: write ${typed} without the comma.`);
  if (!/^(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(typed)) throw new Error(`${name}: give a number, 0 or more.`);
  return Number(typed.replace(",", "."));
}

const textInput = (value, mode) => html("input", { value: value ?? "", inputmode: mode, required: "", autocomplete: "off" });

function volumes(schema, dilution) {
  const sample = textInput(dilution && 1, "decimal");
  const added = textInput(dilution && exact(dilution - 1), "decimal");
  return {
    hint: "Both in one unit, such as µL. For an undiluted sample, 0 is added.",
    control: html(
      "div",
      { class: "volumes" },
      html("label", {}, "Sample volume", sample),
      html("label", {}, "Dye and diluent added", added),
    ),
    read() {
      if (numberIn(sample) === 0) throw new Error("Sample volume: give more than 0.");
      return (numberIn(sample) + numberIn(added)) / numberIn(sample);
    },
  };
}

function single(schema, value) {
  const choices = schema.type === "boolean" ? [true, false] : schema.enum;
  const option = (choice) => html("option", { value: choice }, schema.titles?.[choice] ?? String(choice));
  const control = choices
    ? html("select", { required: "" }, html("option", { value: "" }, "Choose…"), choices.map(option))
    : textInput(value, schema.type === "string" ? "text" : "decimal");
  control.value = value ?? "";
  control.ariaLabel = schema.title;
  return { hint: schema.description, control, read: () => control.value };
}

// Gives the element, and a function that reads its value or throws a message for the person.
export function settingField(assay, key, value, fixed) {
  const schema = schemaOf(assay, key);
  const { hint, control, read } = (key === "dilution" ? volumes : single)(schema, value);
  const element = html(
    "fieldset",
    {},
    html("legend", {}, schema.title),
    control,
    html("p", { class: "quiet" }, fixed ? "Fixed when Scopeside was started." : hint),
  );
  element.disabled = fixed;
  return { element, read };
}
