// Starting a rehearsal, and promoting a method.

import { post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { badge, html } from "../shared/dom.js";
import { selectInput, textInput } from "../shared/inputs.js";
import { by } from "../shared/person.js";
import { redraw, toast } from "../shared/shell.js";

const VERDICTS = { better: ["Better", "good"], same: ["No worse", "good"], worse: ["Worse", "fault"], "too few": ["Too few fields", "caution"] };

export const verdictBadge = ({ verdict }) => badge(...VERDICTS[verdict]);

export const isCleared = (rehearsal) => ["better", "same"].includes(rehearsal?.outcome.verdict);

export const placeOf = ({ protocol }) => (protocol === null ? "Without a protocol" : `Protocol ${protocol}`);

export const oldName = (rehearsal) => rehearsal.old ?? "the stored answers";

export const placesFor = ({ uses }, method) => uses.filter((each) => !each.fixed && each.method !== method);

export const rivalsOf = ({ uses }, method) => [...new Set(uses.map((each) => each.method))].filter((each) => each !== method);

export const rehearse = ({ assay }, values) => post(`assays/${assay}/rehearse`, { ...values, by: by() }).then(redraw);

export function openRehearsing(models, method) {
  const rivals = rivalsOf(models, method);
  openForm({
    title: `Rehearse ${method}`,
    text: "Both methods analyse the reviewed fields that it did not learn from. No result changes.",
    inputs: { against: selectInput("Against", rivals.map((each) => [each, each]), rivals[0]) },
    confirm: "Rehearse",
    submit: ({ against }) => rehearse(models, { method, against }),
  });
}

// With `old`, a place that has that method is offered first.
export function openPromotion(models, method, old) {
  const places = placesFor(models, method);
  const first = Math.max(0, places.findIndex((each) => each.method === old));
  const place = selectInput("Use it for", places.map((each, index) => [index, `${placeOf(each)}, in place of ${each.method}`]), first);
  const override = textInput("Why promote it all the same? This is recorded.", "", { required: true });
  const standing = html("p");
  const inputs = { place };
  function showStanding() {
    const use = places[place.control.value];
    const rehearsal = models.rehearsals.find((each) => each.new === method && (each.old === use.method || (use.problem && !each.old)));
    override.element.hidden = isCleared(rehearsal);
    if (isCleared(rehearsal)) delete inputs.override;
    else inputs.override = override;
    standing.className = `note ${isCleared(rehearsal) ? "good" : "caution"}`;
    const verdict = rehearsal && `${VERDICTS[rehearsal.outcome.verdict][0]} in its rehearsal. ${rehearsal.outcome.reasons.join(" ")}`;
    standing.textContent = verdict ?? `It has not been rehearsed against ${use.method}.`;
  }
  async function submit(values) {
    await post(`assays/${models.assay}/promote`, { method, protocol: places[values.place].protocol, override: values.override, by: by() });
    toast(`New samples are now analysed by ${method}.`);
  }
  place.control.onchange = showStanding;
  showStanding();
  const text = "It holds for samples to come. Those that exist keep their method.";
  openForm({ title: `Promote ${method}`, text, inputs, layout: [place.element, standing, override.element], confirm: "Promote", submit });
}
