// A person's word on wells. Each request names the revision that was shown, so nothing unseen is confirmed.

import { post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { sentence } from "../shared/format.js";
import { checkInput, selectInput } from "../shared/inputs.js";
import { nameInput, personsName, rememberPerson } from "../shared/person.js";
import { groupOf, titleOf } from "./wells.js";

async function send(slide, wells, by, pattern) {
  await post(`slides/${slide.id}/confirmations`, { by, wells: wells.map(({ sample_id, revision }) => ({ sample_id, revision, pattern })) });
  rememberPerson(by);
}

export async function confirmWells(slide, wells) {
  if (personsName()) return send(slide, wells, personsName());
  openForm({
    title: "Who confirms?",
    text: "A confirmation is recorded with your name.",
    inputs: { by: nameInput() },
    confirm: "Confirm",
    submit: ({ by }) => send(slide, wells, by),
  });
}

export const openNegatives = (slide) => slide.wells.filter((each) => groupOf(each) === "negative" && !each.confirmed_pattern && !each.signed);

// A well that needs review is never confirmed unnoticed.
export async function confirmNegatives(slide) {
  const wells = openNegatives(slide);
  const [flagged, plain] = [true, false].map((wanted) => wells.filter((each) => each.needs_review === wanted));
  if (!flagged.length) return confirmWells(slide, wells);
  const named = flagged.map((each) => `${each.position} (${titleOf(each)})`).join(", ");
  openForm({
    title: "Confirm the negatives",
    inputs: { by: nameInput(), all: checkInput(`Also those that need review: ${named}`, false) },
    confirm: "Confirm",
    submit({ by, all }) {
      if (!all && !plain.length) throw new Error("Each of them needs review. Tick the box once you have looked at them.");
      return send(slide, all ? wells : plain, by);
    },
  });
}

export function choosePattern(well, slide) {
  const offered = slide.patterns.filter((each) => well.grade || each !== "negative");
  const options = offered.map((each) => [each, sentence(each)]);
  openForm({
    title: `Pattern of well ${well.position}, ${titleOf(well)}`,
    inputs: { pattern: selectInput("Pattern", options, well.confirmed_pattern ?? well.pattern, { required: true }), by: nameInput() },
    confirm: "Confirm",
    submit: ({ pattern, by }) => send(slide, [well], by, pattern),
  });
}
