// Keeps the page in step with the daemon. The address's #ID picks a result; without one, the newest is shown.

import { get } from "./api.js";
import { assayNamed } from "./assays.js";
import { byId } from "./dom.js";
import { showList, stepThroughList } from "./result-list.js";
import { showResult } from "./result-view.js";
import { showSettings } from "./settings.js";
import { showProblems, showStatus } from "./status.js";

const POLL_MS = 250;
const PAGE_SIZE = 50;

const pageStarts = []; // for each step back through the list, the id that its results are older than
let drawn = "";
let wake = () => {};

const pickedId = () => (/^#\d{1,15}$/.test(location.hash) ? Number(location.hash.slice(1)) : null);

async function fetchResult(id) {
  try {
    return await get(`results/${id}`);
  } catch (error) {
    if (error.status === 404) location.replace("#");
    else throw error;
  }
}

function showPaging(results, more) {
  byId("paging").hidden = !more && !pageStarts.length;
  byId("newer").disabled = !pageStarts.length;
  byId("older").disabled = !more;
  byId("older").onclick = () => turnPage([...pageStarts, results.at(-1).id]);
  byId("newer").onclick = () => turnPage(pageStarts.slice(0, -1));
}

function turnPage(starts) {
  pageStarts.splice(0, Infinity, ...starts);
  byId("results").scrollTop = 0;
  wake();
}

async function draw(status) {
  const before = pageStarts.length ? `&before=${pageStarts.at(-1)}` : "";
  const [list, settings, assay] = await Promise.all([
    get(`results?limit=${PAGE_SIZE + 1}${before}`),
    get("settings"),
    assayNamed(status.assay),
  ]);
  const results = list.results.slice(0, PAGE_SIZE);
  const id = pickedId() ?? (before ? await get("results?limit=1") : list).results[0]?.id;
  const result = id === undefined ? undefined : await fetchResult(id);
  showSettings(assay, settings);
  await showList(results, list.total, id);
  showPaging(results, list.results.length > PAGE_SIZE);
  if (result) showResult(result, await assayNamed(result.assay));
  byId("result").hidden = !result;
  byId("empty").hidden = list.total > 0;
  byId("follow").hidden = pickedId() === null;
}

async function update() {
  try {
    const status = await get("status");
    const state = JSON.stringify([status.revision, location.hash, pageStarts]);
    if (state !== drawn) await draw(status);
    drawn = state;
    showStatus(status);
  } catch (error) {
    showProblems([error.status ? error.message : "Scopeside does not answer. What you see may be out of date."]);
  }
}

document.addEventListener("keydown", (event) => {
  if (byId("settings").open || event.ctrlKey || event.metaKey || event.altKey) return;
  const inList = event.target === document.body || event.target.closest("nav");
  const step = inList && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stepThroughList(step);
  }
  if (event.key === "m") byId("show-marks").click();
  if (event.key === "n") location.hash = "";
});

window.addEventListener("hashchange", () => {
  window.scrollTo(0, 0); // on a phone the list is below the picture
  wake();
});

for (;;) {
  const woken = new Promise((resolve) => (wake = resolve));
  if (!document.hidden) await update();
  setTimeout(wake, POLL_MS);
  await woken;
}
