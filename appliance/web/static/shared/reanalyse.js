// The form that analyses a stored field or sample again.

import { get, post } from "./api.js";
import { openForm } from "./dialog.js";
import { html } from "./dom.js";
import { selectInput } from "./inputs.js";
import { isRunning, POLL_MS } from "./model-job.js";
import { by } from "./person.js";

const KINDS = {
  results: "This adds a result in no sample. This one stays as it is.",
  samples: "This adds a new sample, with a result for each picture. This one stays as it is.",
};

const NO_GRADE = "The new sample is on no slide, so it has no grade.";

// Closing the form cancels the job. Leaving the page does not.
async function follow(job, progress) {
  progress.hidden = false;
  while (isRunning(job)) {
    if (job.total) progress.value = job.done / job.total;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const { job: last } = await get("model-job");
    if (last?.id !== job.id) return location.assign("/");
    job = isRunning(last) && !progress.isConnected ? (await post(`model-job/${job.id}/cancel`, {})).job : last;
  }
  progress.hidden = true;
  if (job.state === "done") location.assign(`/samples/${job.sample_id}`);
  else throw new Error(job.problem ?? "It was cancelled.");
}

// `kind` is "results" or "samples".
export async function openReanalysis(kind, stored) {
  const { methods, uses } = await get(`assays/${stored.assay}/models`);
  const { well } = kind === "samples" ? await get(`samples/${stored.id}/well`) : {};
  const usable = methods.filter((each) => !each.problem).map(({ name }) => name);
  const inUse = uses.find((each) => each.protocol === stored.protocol) ?? uses[0];
  const titled = usable.map((name) => [name, name === inUse.method ? `${name}, which is in use` : name]);
  const inputs = { method: selectInput("Method", titled, inUse.method, { required: true }) };
  const progress = html("progress", { "aria-label": "Progress", hidden: "" });
  async function submit({ method }) {
    const answer = await post(`${kind}/${stored.id}/reanalyse`, { method, by: by() });
    if (kind === "samples") await follow(answer, progress);
    else location.assign(answer.id === null ? "/" : `/fields/${answer.id}`);
  }
  openForm({
    title: "Analyse again",
    text: `${KINDS[kind]} Corrections of objects are not carried over. It takes as long as the first time.${well ? ` ${NO_GRADE}` : ""}`,
    inputs,
    layout: [inputs.method.element, progress],
    confirm: "Analyse",
    submit,
  });
}
