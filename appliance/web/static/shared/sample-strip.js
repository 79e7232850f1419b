// The sample that new pictures go to.

import { post } from "./api.js";
import { assayNamed } from "./assays.js";
import { sideSwitch } from "./collecting.js";
import { button, byId, fillOnChange, html } from "./dom.js";
import { requiredInWords } from "./settings.js";
import { acting } from "./shell.js";

const finish = (sample) =>
  acting(async () => {
    await post(`samples/${sample.id}/collect`, { collecting: false });
    location.assign(`/samples/${sample.id}`);
  });

export async function showCollecting(sample) {
  const assay = sample && (await assayNamed(sample.assay));
  byId("new-sample").classList.toggle("primary", !sample);
  fillOnChange("collecting-state", [sample?.id, sample?.details_revision], () =>
    sample
      ? [
          html("span", { class: "quiet" }, "Counting"),
          html("a", { class: "clipped", href: `/samples/${sample.id}` }, sample.name),
          html("span", { class: "quiet clipped" }, [requiredInWords(assay, sample.settings), sample.objective?.name].filter(Boolean).join(", ")),
        ]
      : html("span", { class: "quiet clipped" }, "Start a sample to pool several fields into one result."),
  );
  fillOnChange("collecting-actions", [sample?.id, sample?.side], () =>
    sample ? [sideSwitch(sample, assay), button("Finish", finish(sample), { class: "primary" })] : [],
  );
}
