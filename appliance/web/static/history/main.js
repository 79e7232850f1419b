// History. The address holds the filters, so a search can be bookmarked and returned to.

import { get, query } from "../shared/api.js";
import { assayNamed } from "../shared/assays.js";
import { showDelivery } from "../shared/delivery.js";
import { byId, fill, fillOnChange, html, press } from "../shared/dom.js";
import { openExport } from "../shared/export.js";
import { span } from "../shared/format.js";
import { follow, redraw } from "../shared/shell.js";
import { deletionEntry, fieldEntry, sampleEntry } from "./entries.js";

const PAGE_SIZE = 50;
const LISTS = {
  samples: { path: "samples", entry: sampleEntry, statuses: { open: "Not signed", signed: "Signed" } },
  fields: { path: "results", entry: fieldEntry, statuses: { ok: "Counted", "needs review": "Needs review", refused: "Refused", failed: "Failed" } },
  refused: { path: "results", entry: fieldEntry, fixed: { status: "not ok" } },
  deletions: { path: "deletions", entry: deletionEntry },
};

const form = byId("filters");
const tabs = [...byId("tabs").children];
let { show, ...filters } = Object.fromEntries(new URLSearchParams(location.search));
let pageStarts = []; // for each step back through the list, the id that its entries are older than
if (!Object.hasOwn(LISTS, show)) show = "samples";

function offer(name, titles) {
  const options = [["", "Any"], ...titles].map(([value, title]) => html("option", { value }, title));
  form.elements[name].replaceChildren(...options);
  form.elements[name].value = filters[name] ?? "";
}

function showFilters() {
  press(tabs, (tab) => tab.dataset.show === show);
  form.hidden = show === "deletions";
  byId("status").hidden = !LISTS[show].statuses;
  offer("status", Object.entries(LISTS[show].statuses ?? {}));
}

function turnTo(starts) {
  pageStarts = starts;
  history.replaceState(null, "", query({ show, ...filters }));
  redraw();
}

async function draw() {
  const { path, entry, fixed } = LISTS[show];
  const { q, assay, operator, status, from, to } = filters;
  const matching = { q, assay, operator, status, ...span(from, to), ...fixed };
  const search = { ...matching, limit: PAGE_SIZE + 1, before: pageStarts.at(-1) };
  const isPaged = path !== "deletions";
  const found = await get(path, isPaged ? search : {});
  const entries = isPaged ? found[path].slice(0, PAGE_SIZE) : found[path];
  const assays = {};
  for (const each of entries) if (each.assay) assays[each.assay] ??= await assayNamed(each.assay);
  fillOnChange("found", entries, () => entries.map((each) => entry(each, assays[each.assay])));
  const total = found.total ?? entries.length;
  fill("total", total ? `${total.toLocaleString()} found` : "Nothing found");
  byId("newer").disabled = !pageStarts.length;
  byId("older").disabled = found[path].length === entries.length;
  byId("newer").hidden = byId("older").hidden = byId("newer").disabled && byId("older").disabled;
  byId("older").onclick = () => turnTo([...pageStarts, entries.at(-1).id]);
  const of = path === "samples" ? "samples" : "fields";
  byId("export").hidden = !isPaged || !total;
  byId("export").onclick = () => openExport(`All the ${of} found (${total.toLocaleString()}), as reviewed.`, { ...matching, of });
  await showDelivery();
}

byId("newer").onclick = () => turnTo(pageStarts.slice(0, -1));
byId("paging").onclick = (event) => event.target.matches("#newer, #older") && window.scrollTo(0, 0);
form.onsubmit = (event) => event.preventDefault();
form.oninput = () => {
  filters = Object.fromEntries(new FormData(form));
  turnTo([]);
};
for (const tab of tabs) {
  tab.onclick = () => {
    show = tab.dataset.show;
    delete filters.status;
    showFilters();
    turnTo([]);
  };
}

for (const name of ["q", "from", "to"]) form.elements[name].value = filters[name] ?? "";
showFilters();
follow(draw);
const { assays, operators } = await get("choices");
offer("assay", Object.entries(assays));
offer("operator", operators.map((name) => [name, name]));
