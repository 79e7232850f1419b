// The parts of a form. Each has an `element`, `read()` and `complain(message)`; `read` complains, then throws.

import { html } from "./dom.js";
import { sentence } from "./format.js";
import { readNumber, writeNumber } from "./numbers.js";

class Complaint extends Error {}

let made = 0;

function input(title, control, parse, hint) {
  const message = html("p", { class: "complaint", id: `complaint-${++made}`, role: "alert" });
  const complain = (text) => {
    message.textContent = sentence(text);
    control.ariaInvalid = String(Boolean(text));
    if (text) control.closest("details")?.setAttribute("open", "");
  };
  control.setAttribute("aria-describedby", message.id);
  const read = () => {
    try {
      complain("");
      return parse(control.value.trim());
    } catch (error) {
      complain(error.message);
      throw new Complaint();
    }
  };
  const label = html("label", {}, title, control);
  return { element: html("fieldset", {}, label, message, hint && html("p", { class: "quiet" }, hint)), control, read, complain };
}

const needing = (required, empty, parse) => (text) => {
  if (!text && required) throw new Error("This is needed.");
  return text ? parse(text) : empty;
};

export function textInput(title, value, { required, hint, lines } = {}) {
  const control = html(lines ? "textarea" : "input", { autocomplete: "off", rows: lines, maxlength: lines ? 5000 : 200 });
  control.value = value ?? "";
  return input(title, control, needing(required, "", String), hint);
}

export function numberInput(title, value, { required, hint, positive, least = -Infinity } = {}) {
  const control = html("input", { value: (value ?? null) === null ? "" : writeNumber(value), autocomplete: "off" });
  const parse = (text) => {
    const number = readNumber(text);
    if (positive && number <= 0) throw new Error("Give more than 0.");
    if (number < least) throw new Error(`Give ${least} or more.`);
    return number;
  };
  return input(title, control, needing(required, null, parse), hint);
}

// `options` are pairs of a value and its title.
export function selectInput(title, options, value, { required, hint } = {}) {
  const control = html("select", {}, options.map(([each, text]) => html("option", { value: each }, text)));
  control.value = value ?? "";
  return input(title, control, needing(required, null, String), hint);
}

export function momentInput(title, isoTime) {
  const moment = new Date(isoTime);
  const local = new Date(moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  const control = html("input", { type: "datetime-local", value: local });
  return input(title, control, needing(true, null, (text) => (text === local ? isoTime : new Date(text).toISOString())));
}

export function checkInput(title, checked) {
  const control = html("input", { type: "checkbox", checked: checked ? "" : undefined });
  return { element: html("label", { class: "choice" }, control, title), control, read: () => control.checked };
}

// Reads them all, so that every mistake shows at once.
export function readAll(inputs) {
  const values = {};
  let complaint;
  for (const [key, each] of Object.entries(inputs)) {
    try {
      values[key] = each.read();
    } catch (error) {
      complaint = error;
    }
  }
  if (complaint) throw complaint;
  return values;
}

// Puts the daemon's refusal beside the input that it is about, if there is one.
export function complainBeside(inputs, error) {
  if (error instanceof Complaint) return true;
  const all = Object.assign({}, inputs, ...Object.values(inputs).map((each) => each.inputs));
  all[error.key]?.complain?.(error.message);
  return Boolean(all[error.key]?.complain);
}
