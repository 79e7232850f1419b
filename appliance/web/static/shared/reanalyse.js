// The form that analyses a stored field or sample again.

import { get, post } from "./api.js";
import { openForm } from "./dialog.js";
import { selectInput } from "./inputs.js";
import { by } from "./person.js";

const KINDS = {
  results: { page: "fields", text: "This adds a result in no sample. This one stays as it is." },
  samples: { page: "samples", text: "This adds a new sample, with a result for each picture. This one stays as it is." },
};

const NO_GRADE = "The new sample is on no slide, so it has no grade.";

// `kind` is "results" or "samples".
export async function openReanalysis(kind, stored) {
  const { methods, uses } = await get(`assays/${stored.assay}/models`);
  const { well } = kind === "samples" ? await get(`samples/${stored.id}/well`) : {};
  const usable = methods.filter((each) => !each.problem).map(({ name }) => name);
  const inUse = uses.find((each) => each.protocol === stored.protocol) ?? uses[0];
  const titled = usable.map((name) => [name, name === inUse.method ? `${name}, which is in use` : name]);
  async function submit({ method }) {
    const { id } = await post(`${kind}/${stored.id}/reanalyse`, { method, by: by() });
    location.assign(id === null ? "/" : `/${KINDS[kind].page}/${id}`);
  }
  openForm({
    title: "Analyse again",
    text: `${KINDS[kind].text} Corrections of objects are not carried over. It takes as long as the first time.${well ? ` ${NO_GRADE}` : ""}`,
    inputs: { method: selectInput("Method", titled, inUse.method, { required: true }) },
    confirm: "Analyse",
    submit,
  });
}
