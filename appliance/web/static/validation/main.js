// Picks what a validation rests on, and opens its report. The address keeps the picks, so Back finds them again.

import { get, query } from "../shared/api.js";
import { assayNamed } from "../shared/assays.js";
import { byId, fill, fillOnChange, html } from "../shared/dom.js";
import { gist, span, time } from "../shared/format.js";
import { selectInput, textInput } from "../shared/inputs.js";
import { by } from "../shared/person.js";
import { acting, follow, redraw } from "../shared/shell.js";

const SETS = [..."ABCDEF"];
const SHOWN = 50;

const address = new URLSearchParams(location.search);
const picksIn = (key) => new Map(address.getAll(key).map((each) => each.split(/=(.*)/s, 2)));
const [levels, sets] = ["level", "set"].map(picksIn);
const inWords = (picks) => [...picks].map((each) => each.join("="));
const valueOf = (id) => byId(id).value;

function remember() {
  const kept = Object.fromEntries(["assay", "from", "to"].map((id) => [id, valueOf(id)]));
  history.replaceState(null, "", query({ ...kept, level: inWords(levels), set: inWords(sets) }));
}

function row(sample, assay) {
  const id = String(sample.id);
  const level = textInput("Relative concentration", levels.get(id));
  const set = selectInput("Replicates", [["", "None"], ...SETS.map((each) => [each, `Set ${each}`])], sets.get(id));
  for (const [input, picks] of [[level, levels], [set, sets]]) {
    input.control.oninput = () => (input.read() ? picks.set(id, input.read()) : picks.delete(id));
  }
  const about = [`Sample ${id}`, time(sample.counted_at), gist(sample.pool.summary, assay)].filter(Boolean).join(" · ");
  const what = html("div", { class: "what" }, html("a", { href: `/samples/${id}` }, sample.name), html("span", { class: "quiet" }, about));
  return html("li", { "data-sample": id }, what, level.element, set.element);
}

async function start(ofBench) {
  const { assays } = await get("choices");
  fill("assay", Object.entries(assays).map(([name, title]) => html("option", { value: name }, title)));
  byId("assay").value = Object.hasOwn(assays, address.get("assay")) ? address.get("assay") : ofBench;
  for (const id of ["from", "to"]) byId(id).value = address.get(id) ?? "";
  byId("open").disabled = false;
}

// A picked sample stays in the list whatever is searched for. One that was deleted is picked no longer.
async function pickedBeyond(listed) {
  const ids = new Set([...levels.keys(), ...sets.keys()]);
  for (const each of listed) ids.delete(String(each.id));
  const fetched = (id) =>
    get(`samples/${Number(id)}`).catch((error) => {
      if (![404, 422].includes(error.status)) throw error;
      for (const picks of [levels, sets]) picks.delete(id);
    });
  return (await Promise.all([...ids].map(fetched))).filter(Boolean);
}

async function draw(status) {
  if (!valueOf("assay")) await start(status.assay);
  const assay = await assayNamed(valueOf("assay"));
  const { total, samples } = await get("samples", { assay: assay.name, q: valueOf("search"), limit: SHOWN });
  const shown = [...samples, ...(await pickedBeyond(samples))];
  fillOnChange("samples", shown.map((each) => [each.id, each.revision]), () => shown.map((each) => row(each, assay)));
  fill("more", total > SHOWN ? `The newest ${SHOWN} of ${total}. Search for older ones.` : !total && "No sample is found.");
}

async function openReport() {
  const replicates = SETS.map((name) => [...sets.keys()].filter((id) => sets.get(id) === name).join(","));
  const design = { level: inWords(levels), replicates, ...span(valueOf("from"), valueOf("to")) };
  const path = `assays/${valueOf("assay")}/validation`;
  await get(path, design); // so that a refusal is told here
  location.assign(`/api/${path}/report${query({ ...design, by: by() })}`);
}

byId("assay").oninput = () => {
  for (const picks of [levels, sets]) picks.clear();
  redraw();
};
byId("search").oninput = redraw;
byId("design").oninput = remember;
byId("design").onsubmit = (event) => event.preventDefault();
byId("open").onclick = acting(openReport);
follow(draw);
