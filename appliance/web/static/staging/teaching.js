// Teaching a method, its check on specimens held out, and what can be done with one that passed.

import { get, post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { badge, button, byId, fill, fillOnChange, html } from "../shared/dom.js";
import { sentence, time } from "../shared/format.js";
import { selectInput, textInput } from "../shared/inputs.js";
import { by } from "../shared/person.js";
import { acting, idInAddress, redraw, toast } from "../shared/shell.js";
import { address, isOfSample } from "./queue.js";

const CLASSIFIERS = { softmax: "Softmax regression", lda: "LDA", qda: "QDA", svm: "SVM", forest: "Random forest" };
const POLL_MS = 1000;

let asked, timer;

function openLesson(queue, methods) {
  let number = 1;
  while (methods.some((each) => each.passed && each.name === `stages-${number}`)) number++;
  const inputs = {
    name: textInput("Name of the method", `stages-${number}`, { required: true }),
    classifier: selectInput("Classifier for the finer stages", Object.entries(CLASSIFIERS), "softmax"),
  };
  function submit(values) {
    asked = values.name;
    acting(() => post(`assays/${queue.assay}/taught`, { ...values, by: by() }).finally(() => (asked = undefined)))();
    redraw();
  }
  openForm({ title: "Teach a method", text: "Counting and confirming go on meanwhile.", inputs, confirm: "Teach", submit });
}

function matrix({ classes, confusion }, { thing, specimen }) {
  const given = confusion ? classes.map((each) => ["Given ", html("span", {}, each.stage)]) : [];
  const head = ["Confirmed as", `${sentence(thing)}s`, `${sentence(specimen)}s`, ...given].map((each) => html("th", { scope: "col" }, each));
  const row = (each, place) => [
    html("th", { scope: "row" }, each.title),
    [each.examples, each.specimens].map((count) => html("td", { class: "quiet" }, String(count))),
    (confusion?.[place] ?? []).map((count, column) => html("td", { class: column === place ? "good" : count ? "caution" : "" }, String(count))),
  ];
  return html("table", {}, html("tr", {}, head), classes.map((each, place) => html("tr", {}, row(each, place))));
}

function checkCard(check, staging) {
  const reached = check.accuracy !== null && `${(100 * check.accuracy).toFixed(1)}% right on ${staging.specimen}s held out, as the mean over classes.`;
  const features = html("details", {}, html("summary", {}, `${CLASSIFIERS[check.classifier]} on ${check.selected.length} features`), html("p", { class: "quiet" }, check.selected.join(", ")));
  return html(
    "section",
    { class: "check" },
    html("h3", { class: "row" }, check.title, check.lacking.length ? badge("Not passed", "caution") : badge("Passed", "good")),
    reached && html("p", {}, reached),
    html("div", { class: "wide" }, matrix(check, staging)),
    check.lacking.map((each) => html("p", { class: "note caution" }, each)),
    check.selected.length > 0 && features,
  );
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
    await post("protocols", { name, assay: queue.assay, method: method.name, settings, objective: objective?.name });
    toast(`A new sample with the protocol ${name} is staged by ${method.name}.`);
  }
  const inputs = { name: textInput("Name of the protocol", method.name, { required: true }) };
  openForm({ title: "Save as a protocol", text: "It takes the place of any protocol with that name.", inputs, submit });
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
  const { methods, teaching } = await get(`assays/${queue.assay}/taught`);
  const { thing, specimen } = queue.staging;
  const busy = teaching ?? asked;
  const undecided = queue.items.filter((each) => !each.staged_by).length;
  const idle = `A method learns from every ${thing} that a person has confirmed, in all samples. Each sample counts as one ${specimen}.`;
  fill("teaching-words", busy ? `Teaching ${busy}…` : idle);
  Object.assign(byId("teach"), { disabled: Boolean(busy), onclick: () => openLesson(queue, methods) });
  fillOnChange("methods", [methods, undecided, queue.signed], () => methods.map((each) => methodCard(each, queue, undecided)));
  clearTimeout(timer);
  if (busy) timer = setTimeout(redraw, POLL_MS);
}
