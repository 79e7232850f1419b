// A form in a dialog. It closes once `submit(values)` has succeeded; a refusal shows in the form.

import { button, html } from "./dom.js";
import { sentence } from "./format.js";
import { complainBeside, readAll } from "./inputs.js";

export function openForm({ title, text, inputs = {}, layout, confirm = "Save", danger, submit }) {
  const problem = html("p", { class: "note fault", role: "alert", hidden: "" });
  const cancel = button("Cancel", () => dialog.close(), { autofocus: danger ? "" : undefined });
  const confirming = html("button", { class: danger ? "danger" : "primary" }, confirm);
  const onsubmit = async (event) => {
    event.preventDefault();
    confirming.disabled = problem.hidden = true;
    try {
      await submit(readAll(inputs));
      dialog.close();
    } catch (error) {
      problem.textContent = sentence(error.message);
      problem.hidden = complainBeside(inputs, error);
      dialog.querySelector("[aria-invalid=true]")?.focus();
      problem.scrollIntoView({ block: "center" });
    }
    confirming.disabled = false;
  };
  const parts = layout ?? Object.values(inputs).map((each) => each.element);
  const actions = html("div", { class: "row actions" }, cancel, confirming);
  const form = html("form", { onsubmit, novalidate: "" }, html("h2", {}, title), text && html("p", {}, text), parts, problem, actions);
  const dialog = html("dialog", { class: "card", "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}
