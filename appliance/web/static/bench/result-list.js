// The list of the newest fields.

import { assayNamed } from "../shared/assays.js";
import { byId, fill, html } from "../shared/dom.js";
import { thumbnail } from "../shared/figures.js";
import { gist, nameOf, sentence } from "../shared/format.js";
import { reviewBadge } from "../shared/needs-review.js";

const keyOf = (result) => `${result.id} ${result.taken_at} ${result.revision}`;

function row(result, assay) {
  const ok = result.status === "ok";
  const figure = result.left_out ? "Left out" : gist(result.summary, assay);
  const link = html(
    "a",
    { href: `#${result.id}`, title: nameOf(result) },
    thumbnail(result),
    html("span", { class: "clipped" }, nameOf(result)),
    html("span", { class: `clipped ${ok ? "quiet" : "unusable"}` }, ok ? figure : sentence(result.status)),
    reviewBadge(result),
  );
  return html("li", { "data-key": keyOf(result) }, link);
}

// Rows that have not changed stay in place, and so keep the keyboard's focus and their thumbnails.
export async function showList({ results, total }, shownId) {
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
  fill("total", total > 0 && `All ${total.toLocaleString()}`);
}

export function stepThroughList(step) {
  const links = [...byId("results").querySelectorAll("a")];
  const from = links.findIndex((link) => link.hash === location.hash);
  const next = links[(location.hash ? from : 0) + step];
  next?.focus();
  next?.click();
}
