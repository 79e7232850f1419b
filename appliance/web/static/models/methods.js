// A method's card: where it comes from, how it did, and what can be done with it.

import { checkCard } from "../shared/checks.js";
import { badge, button, html } from "../shared/dom.js";
import { fields, sentence, time } from "../shared/format.js";
import { oldName, openPromotion, openRehearsing, placesFor, rivalsOf, verdictBadge } from "./changing.js";
import { methodFileActions } from "./files.js";

const NOUNS = { thing: "object", specimen: "sample" };

function about({ card, description }) {
  if (!card) return description;
  const does = [card.finder && "finds objects", card.checks.some((each) => !each.lacking.length) && "gives classes"].filter(Boolean);
  const learnt = card.learnt_from.length > 0 && `learnt from ${fields(card.learnt_from.length)}`;
  return [sentence(does.join(" and ")), learnt, time(card.taught_at), card.taught_by].filter(Boolean).join(" · ");
}

function details({ card, sha256 }) {
  const hashes = Object.entries(sha256).map(([name, hash]) => html("p", { class: "quiet" }, `${name}: ${hash}`));
  const checks = card && html("div", { class: "checks" }, card.checks.map((each) => checkCard(each, NOUNS)));
  const parts = [checks, card?.notes.map((each) => html("p", { class: "quiet" }, each)), hashes];
  const lacks = card?.checks.some((each) => each.lacking.length);
  return hashes.length > 0 && html("details", { open: lacks ? "" : undefined }, html("summary", {}, "Its card"), parts);
}

export function methodCard(models, method, isBusy, open) {
  const { name, problem } = method;
  const actions = !problem && [
    rivalsOf(models, name).length > 0 && button("Rehearse…", () => openRehearsing(models, name), { disabled: isBusy ? "" : undefined }),
    placesFor(models, name).length > 0 && button("Promote…", () => openPromotion(models, name)),
  ];
  const badges = [badge(method.origin === "lab" ? "This lab's" : "Shipped"), models.uses.some((each) => each.method === name) && badge("In use", "good")];
  const rehearsed = (each) => button([`Against ${oldName(each)} `, verdictBadge(each.outcome)], () => open(each), { class: "plain clipped" });
  return html(
    "article",
    { class: "card panel", "aria-label": name },
    html("div", { class: "row" }, html("div", { class: "row grow" }, html("h2", {}, name), badges), html("div", { class: "row" }, methodFileActions(models, method), actions)),
    problem ? html("p", { class: "note caution" }, `It cannot be used: ${problem}.`) : html("p", { class: "quiet" }, about(method)),
    html("div", { class: "row" }, models.rehearsals.filter((each) => each.new === name).map(rehearsed)),
    details(method),
  );
}
