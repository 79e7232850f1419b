// Teaching a method, its check on specimens held out, and what can be done with one that passed.

import { get, post } from "../shared/api.js";
import { checkCard, CLASSIFIERS } from "../shared/checks.js";
import { openForm } from "../shared/dialog.js";
import { button, byId, fill, fillOnChange, html } from "../shared/dom.js";
import { time } from "../shared/format.js";
import { selectInput, textInput } from "../shared/inputs.js";
import { isRunning, lastJob, showJob } from "../shared/model-job.js";
import { by } from "../shared/person.js";
import { acting, idInAddress, redraw, toast } from "../shared/shell.js";
import { address, isOfSample } from "./queue.js";

function openLesson(queue, methods) {
  let number = 1;
  while (methods.some((each) => each.passed && each.name === `stages-${number}`)) number++;
  const inputs = {
    name: textInput("Name of the method", `stages-${number}`, { required: true }),
    classifier: selectInput("Classifier for the finer stages", Object.entries(CLASSIFIERS), "softmax"),
  };
  const submit = (values) => post(`assays/${queue.assay}/teach`, { ...values, hold_back: false, by: by() }).then(redraw);
  openForm({ title: "Teach a method", text: "Counting and confirming go on meanwhile.", inputs, confirm: "Teach", submit });
}

async function stageRest(queue, method) {
  const { staged } = await post(address, { method: method.name, by: by() });
  await queue.load({ sort: true });
  const left = queue.items.filter((each) => !each.staged_by).length;
  toast(`${method.name} staged ${staged}${left ? `, and left ${left} for you` : ""}.`);
}

async function saveProtocol(queue, method) {
  const { settings, objective } = await get(`${isOfSample ? "samples" : "results"}/${idInAddress()}`);
  async function submit({ name }) {
    await post("protocols", { name, assay: queue.assay, method: method.name, settings, objective: objective?.name, by: by() });
    toast(`A new sample with the protocol ${name} is staged by ${method.name}.`);
  }
  const inputs = { name: textInput("Name of the protocol", method.name, { required: true }) };
  openForm({ title: "Save as a protocol", text: "To give it to a protocol that exists, rehearse and promote it on the Models page.", inputs, submit });
}

function methodCard(method, queue, undecided) {
  const canStage = undecided > 0 && !queue.signed;
  const actions = method.passed && [
    !method.obstacle && button("Save as a protocol…", acting(() => saveProtocol(queue, method))),
    canStage && button(`Stage the remaining ${undecided}`, acting(() => stageRest(queue, method)), { class: "primary" }),
  ];
  const about = [time(method.taught_at), method.taught_by, method.sha256.slice(0, 12), !method.passed && "It stages nothing"];
  const heading = html("div", { class: "grow" }, html("h2", {}, method.name), html("p", { class: "quiet" }, about.filter(Boolean).join(" · ")));
  return html(
    "article",
    { class: "card panel" },
    html("div", { class: "row" }, heading, actions),
    method.obstacle && html("p", { class: "note caution" }, method.obstacle),
    html("div", { class: "checks" }, method.checks.map((each) => checkCard(each, queue.staging))),
    html("p", { class: "quiet" }, method.notes.join(" ")),
  );
}

export async function showTeaching(queue) {
  const job = await lastJob();
  const { methods } = await get(`assays/${queue.assay}/taught`);
  const { thing, specimen } = queue.staging;
  const undecided = queue.items.filter((each) => !each.staged_by).length;
  fill("teaching-words", `A method learns from every ${thing} that a person has confirmed, in all samples. Each sample counts as one ${specimen}.`);
  showJob("job", job, queue.assay);
  Object.assign(byId("teach"), { disabled: isRunning(job), onclick: () => openLesson(queue, methods) });
  fillOnChange("methods", [methods, undecided, queue.signed], () => methods.map((each) => methodCard(each, queue, undecided)));
}
