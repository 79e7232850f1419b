// The teaching, rehearsal or reanalysis that the daemon is running.

import { get, post } from "./api.js";
import { button, fillOnChange, html } from "./dom.js";
import { sentence } from "./format.js";
import { acting, redraw } from "./shell.js";

export const POLL_MS = 700;
const ENDINGS = {
  teaching: (method) => [`Teaching ${method}`, `${method} was not taught.`],
  rehearsal: (method) => [`Rehearsing ${method}`, `${method} was not rehearsed.`],
  reanalysis: (method) => [`Analysing again with ${method}`, "The sample was not analysed again."],
};

let timer;

export const isRunning = (job) => job?.state === "running";

// Its progress is not stored, so the page is drawn again by the clock while it runs.
export async function lastJob() {
  const { job } = await get("model-job");
  clearTimeout(timer);
  if (isRunning(job)) timer = setTimeout(redraw, POLL_MS);
  return job;
}

function parts(job) {
  const [doing, failure] = ENDINGS[job.kind](job.method);
  if (job.state === "cancelled") return html("p", { class: "quiet" }, `${doing} was cancelled.`);
  if (job.state === "failed") return html("p", { class: "note caution" }, `${failure} ${sentence(job.problem)}`);
  if (job.state === "done") return [];
  const cancel = button("Cancel", acting(() => post(`model-job/${job.id}/cancel`, {})));
  return [html("div", { class: "row" }, html("p", { class: "grow" }), cancel), html("progress", { "aria-label": "Progress" })];
}

// One that has ended is shown only with its own assay.
export function showJob(id, job, assay) {
  const shown = isRunning(job) || job?.assay === assay ? job : null;
  fillOnChange(id, [shown?.id, shown?.state], () => (shown ? parts(shown) : []));
  if (!isRunning(shown)) return;
  const [words, bar] = document.querySelectorAll(`#${id} :is(p, progress)`);
  words.textContent = `${job.method}: ${job.step.toLowerCase()}${job.total ? `, ${job.done} of ${job.total}` : "…"}`;
  if (job.total) bar.value = job.done / job.total;
  else bar.removeAttribute("value");
}
