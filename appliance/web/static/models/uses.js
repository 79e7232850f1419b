// The method that each protocol has, and how it came to have it.

import { post } from "../shared/api.js";
import { button, html } from "../shared/dom.js";
import { time } from "../shared/format.js";
import { by } from "../shared/person.js";
import { acting } from "../shared/shell.js";
import { placeOf, rehearse } from "./changing.js";

const offer = (text, kind, action) => html("div", { class: `note row ${kind}` }, html("span", { class: "grow" }, text), action);

function useRow(models, use, rehearsing) {
  const goBack = () => post(`assays/${models.assay}/go-back`, { leaving: use.method, protocol: use.protocol, by: by() });
  const fixed = use.fixed && html("span", { class: "quiet" }, " · fixed when Scopeside was started");
  const name = html("p", { class: "grow" }, html("span", { class: "quiet" }, placeOf(use)), html("br"), html("strong", {}, use.method), fixed);
  return html(
    "li",
    {},
    html("div", { class: "row" }, name, use.before && button(`Go back to ${use.before}`, acting(goBack), { class: "clipped" })),
    use.problem && html("p", { class: "note fault" }, `It cannot be used: ${use.problem}. Promote another method.`),
    use.upgrade && offer(`An upgrade brought other networks, as ${use.upgrade}.`, "good", rehearsing({ method: use.upgrade, against: use.method })),
  );
}

export function useRows(models, isBusy) {
  const rehearsing = (values) => button("Rehearse", acting(() => rehearse(models, values)), { disabled: isBusy ? "" : undefined });
  const isCompared = (method) => models.rehearsals.some((each) => each.new === method && each.old === null);
  const unkept = models.changes.filter((each) => each.action === "upgraded" && !isCompared(each.new) && models.uses.some((use) => use.method === each.new));
  const notice = ({ new: method }) =>
    offer(`An upgrade changed the networks of ${method}, and the earlier ones were not kept. Compare it with the stored answers.`, "caution", rehearsing({ method, stored: true }));
  return [models.uses.map((each) => useRow(models, each, rehearsing)), unkept.map((each) => html("li", {}, notice(each)))];
}

function inWords(change) {
  if (change.action === "upgraded") return `An upgrade changed the networks of ${change.new}, unrehearsed`;
  const what = {
    saved: `saved with ${change.new}`,
    promoted: `${change.new} promoted in place of ${change.old}`,
    overridden: `${change.new} promoted in place of ${change.old}, though no rehearsal had cleared it: “${change.reason}”`,
    "went back": `went back from ${change.old} to ${change.new}`,
  };
  return `${placeOf(change)}: ${what[change.action]}`;
}

export function changeLog(changes) {
  const entry = (each) => html("li", {}, html("p", {}, inWords(each)), html("p", { class: "quiet" }, `${time(each.made_at)} · ${each.made_by}`));
  return changes.length ? [html("h2", {}, "Changes of method"), html("ol", {}, changes.map(entry))] : [];
}
