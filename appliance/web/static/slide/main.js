// A slide's page: its wells side by side, at one gain.

import { get } from "../shared/api.js";
import { assayNamed } from "../shared/assays.js";
import { badge, button, byId, fill, fillOnChange, html } from "../shared/dom.js";
import { sentence } from "../shared/format.js";
import { acting, follow, idInAddress } from "../shared/shell.js";
import { slideActions } from "./actions.js";
import { confirmNegatives, openNegatives } from "./confirming.js";
import { listenForKeys } from "./keys.js";
import { addControl } from "./setup.js";
import { titreTable } from "./titres.js";
import { wellCard } from "./well-card.js";
import { CONTROL_ROLES, groupOf } from "./wells.js";

let slide;
const cards = new Map();

// A card is made anew only when its well changes, so that the others keep their pictures and the keyboard's focus.
function cardOf(well, assay, status) {
  const state = JSON.stringify([well, slide.display, slide.problems]);
  if (cards.get(well.sample_id)?.state !== state) cards.set(well.sample_id, { state, element: wellCard(well, slide, assay, status) });
  return cards.get(well.sample_id).element;
}

function missingControl(role) {
  const add = button(`Add the ${role}`, acting(() => addControl(slide, role)));
  if (!cards.has(role)) cards.set(role, { element: html("li", { class: "missing" }, add) });
  return cards.get(role).element;
}

function showGroup(id, elements) {
  const shown = [...byId(id).children];
  if (shown.length !== elements.length || shown.some((each, index) => each !== elements[index])) fill(id, elements);
  byId(id).closest("section").hidden = !elements.length;
}

function showWells(assay, status) {
  const focused = document.activeElement;
  const card = (well) => cardOf(well, assay, status);
  const control = (role) => slide.wells.filter((each) => each.role === role).map(card)[0] ?? missingControl(role);
  showGroup("controls", CONTROL_ROLES.map(control));
  for (const group of ["reacting", "ungraded", "negative"]) showGroup(group, slide.wells.filter((each) => groupOf(each) === group).map(card));
  if (document.activeElement !== focused) (focused.isConnected ? focused : byId(focused.closest(".well")?.id))?.focus({ preventScroll: true });
}

function showHeading(assay, status) {
  const confirmed = slide.wells.filter((each) => each.confirmed_pattern).length;
  document.title = `${slide.name} · Scopeside`;
  fill("name", slide.name);
  fill("progress", slide.wells.length && badge(`${confirmed} of ${slide.wells.length} confirmed`, confirmed === slide.wells.length ? "good" : ""));
  const started = new Date(slide.created_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  fill("about", [assay.title, started, slide.created_by, status.simulated && "Simulated"].filter(Boolean).join(" · "));
  fillOnChange("actions", slide.id, () => slideActions(() => slide));
}

function gainInWords({ black, white, from_controls }) {
  const [low, high] = [black, white].map((each) => Number(each.toPrecision(5)));
  const origin = from_controls ? "The controls set it." : "Nothing is brightened until the controls pass.";
  return `All pictures have one gain: a raw value of ${low} is black, and ${high} is white. ${origin}`;
}

async function draw(status) {
  const fetched = await get(`slides/${idInAddress()}`);
  const assay = await assayNamed(fetched.recipe.assay);
  slide = fetched;
  byId("slide").hidden = false;
  showHeading(assay, status);
  fillOnChange("no-grades", slide.problems, () =>
    slide.problems.length ? html("p", { class: "note caution" }, html("strong", {}, "No well has a grade. "), slide.problems.map(sentence).join(" ")) : [],
  );
  showWells(assay, status);
  byId("titre-group").hidden = !slide.titres.length;
  fill("titres", titreTable(slide));
  const waiting = openNegatives(slide).length;
  const title = waiting === 1 ? "Confirm 1 negative" : `Confirm all ${waiting} negatives`;
  fillOnChange("confirm-negatives", waiting, () => waiting && button(title, acting(() => confirmNegatives(slide)), { class: "primary" }));
  fill("gain", slide.wells.some((each) => each.fields.length) && gainInWords(slide.display));
}

listenForKeys();
follow(draw);
