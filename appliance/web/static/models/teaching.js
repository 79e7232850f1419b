// The Teach button, and the fields that are worth correcting first.

import { post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { byId, fill, fillOnChange, html } from "../shared/dom.js";
import { fields } from "../shared/format.js";
import { checkInput, selectInput, textInput } from "../shared/inputs.js";
import { by } from "../shared/person.js";
import { redraw } from "../shared/shell.js";

const LESSONS = { all: "Whatever the fields can teach", finding: "Only finding objects", classes: "Only classes" };
const ENOUGH_FIELDS = 4;

function openLesson({ assay, methods }) {
  let number = 1;
  while (methods.some((each) => each.name === `lab-${number}`)) number++;
  const inputs = {
    name: textInput("Name of the method", `lab-${number}`, { required: true }),
    learn: selectInput("What to learn", Object.entries(LESSONS), "all"),
    hold_back: checkInput("Hold a quarter of the fields back, and rehearse on them", true),
  };
  const submit = (values) => post(`assays/${assay}/teach`, { ...values, by: by() }).then(redraw);
  openForm({ title: "Teach a method", text: "Counting goes on meanwhile. Nothing changes until you promote it.", inputs, confirm: "Teach", submit });
}

function reviewedInWords(count) {
  const how = "A field is reviewed once someone has corrected it, or marked it as checked.";
  const advice = count < ENOUGH_FIELDS ? `With ${ENOUGH_FIELDS} or more, some are left to rehearse on. ` : "";
  return [html("strong", {}, `${fields(count)} reviewed. `), html("span", { class: "quiet" }, advice + how)];
}

function suggestion({ result_id, image, reason }) {
  const picture = html("img", { class: "thumbnail", src: `/api/results/${result_id}/thumbnail`, alt: "" });
  return html("li", {}, html("a", { href: `/fields/${result_id}` }, picture, html("span", { class: "clipped" }, image), html("span", { class: "quiet" }, reason)));
}

export function showTeaching(models, suggested, isBusy) {
  fill("reviewed", reviewedInWords(models.reviewed));
  Object.assign(byId("teach"), { disabled: isBusy, onclick: () => openLesson(models) });
  const none = html("li", { class: "quiet" }, "There is no unreviewed field of this assay that can still be corrected.");
  fillOnChange("suggestions", suggested, () => (suggested.length ? suggested.map(suggestion) : none));
}
