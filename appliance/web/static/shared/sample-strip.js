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

// `launched` is the assay of pictures that are in no sample.
export async function showCollecting(sample, launched) {
  const assay = await assayNamed(sample?.assay ?? launched);
  byId("new-sample").classList.toggle("primary", !sample);
  fillOnChange("collecting-state", [sample?.id, sample?.details_revision], () =>
    sample
      ? [
          html("span", { class: "quiet" }, "Counting"),
          html("a", { class: "clipped", href: `/samples/${sample.id}` }, sample.name),
          html("span", { class: "quiet clipped" }, [requiredInWords(assay, sample.settings) || assay.title, sample.objective?.name].filter(Boolean).join(", ")),
        ]
      : html("span", { class: "quiet clipped" }, `${assay.title}, field by field. Start a sample to pool fields, or for another assay.`),
  );
  fillOnChange("collecting-actions", [sample?.id, sample?.side], () =>
    sample ? [sideSwitch(sample, assay), button("Finish", finish(sample), { class: "primary" })] : [],
  );
}
