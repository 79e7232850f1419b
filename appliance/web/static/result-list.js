// The list of results.

import { assayNamed } from "./assays.js";
import { byId, fill, html } from "./dom.js";
import * as format from "./format.js";

export const nameOf = (result) => (result.pages > 1 ? `${result.image}, page ${result.page}` : result.image);

function gist(result, assay) {
  if (result.status !== "ok") return format.sentence(result.status);
  const first = assay.quantities.find(
    (quantity) => quantity.headline && quantity.kind !== "share" && format.hasValue(quantity, result.summary),
  );
  if (!first) return format.time(result.taken_at);
  const text = format.valueWithUnit(first, result.summary);
  return first.unit ? text : `${text} ${first.title.toLowerCase()}`;
}

function row(result, assay) {
  const ok = result.status === "ok";
  const thumbnail = ok
    ? html("img", { class: "thumbnail", loading: "lazy", alt: "", src: `/api/results/${result.id}/thumbnail` })
    : html("span", { class: "thumbnail unusable", "aria-hidden": true }, "!");
  const link = html(
    "a",
    { href: `#${result.id}`, title: nameOf(result) },
    thumbnail,
    html("span", { class: "clipped" }, nameOf(result)),
    html("span", { class: `clipped ${ok ? "quiet" : "unusable"}` }, gist(result, assay)),
  );
  return html("li", { "data-key": keyOf(result) }, link);
}

const keyOf = (result) => JSON.stringify([result.id, result.taken_at, result.awaits_settings, result.summary]);

// Rows that have not changed stay in place, and so keep the keyboard's focus and their thumbnails.
export async function showList(results, total, shownId) {
  const assays = {};
  for (const { assay } of results) assays[assay] ??= await assayNamed(assay);
  const list = byId("results");
  const wanted = new Set(results.map(keyOf));
  for (const item of [...list.children]) if (!wanted.has(item.dataset.key)) item.remove();
  results.forEach((result, index) => {
    const there = list.children[index];
    if (there?.dataset.key !== keyOf(result)) list.insertBefore(row(result, assays[result.assay]), there ?? null);
    const link = list.children[index].firstChild;
    link.ariaCurrent = String(result.id === shownId);
    link.tabIndex = result.id === shownId || index === 0 ? 0 : -1;
  });
  fill("total", total.toLocaleString());
}

export function stepThroughList(step) {
  const links = [...byId("results").querySelectorAll("a")];
  const from = links.findIndex((link) => link.hash === location.hash);
  const next = links[(location.hash ? from : 0) + step];
  next?.focus();
  next?.click();
}
