// The whole slides that are being analysed, and how far each is.

import { post } from "../shared/api.js";
import { button, byId, fillOnChange, html } from "../shared/dom.js";
import { by } from "../shared/person.js";
import { acting } from "../shared/shell.js";

const megabytes = (bytes) => Math.round(bytes / 1e6).toLocaleString();

const IN_WORDS = {
  copying: ({ done, total }) => `Copying: ${megabytes(done)} of ${megabytes(total)} MB`,
  waiting: () => "Waiting",
  outlining: () => "Outlining",
  measuring: ({ done, total, things }) => `${done} of ${total} ${things} measured`,
};

function row({ id, name }) {
  const cancel = acting(() => (id === null ? post("jobs/cancel-copy", { name, by: by() }) : post(`jobs/${id}/cancel`, { by: by() })));
  return html(
    "li",
    {},
    html("strong", { class: "clipped" }, name),
    html("progress", { "aria-label": name }),
    html("span", { class: "quiet" }),
    button("Cancel", cancel, { "aria-label": `Cancel ${name}` }),
  );
}

// A row stays while its figures change, so that its button can be pressed.
export function showJobs({ jobs }) {
  byId("jobs").hidden = !jobs.length;
  fillOnChange("jobs", jobs.map(({ id, name }) => [id, name]), () => jobs.map(row));
  for (const [index, job] of jobs.entries()) {
    const [, bar, words] = byId("jobs").children[index].children;
    words.textContent = job.problem ?? IN_WORDS[job.state](job);
    if (job.state === "outlining") bar.removeAttribute("value");
    else bar.value = job.total ? job.done / job.total : 0;
  }
}
