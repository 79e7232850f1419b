// What can be done to a field as a whole.

import { get, patch, post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { button, html } from "../shared/dom.js";
import { openExport } from "../shared/export.js";
import { isUsable } from "../shared/figures.js";
import { nameOf, sideWord, time } from "../shared/format.js";
import { checkInput, selectInput, textInput } from "../shared/inputs.js";
import { by } from "../shared/person.js";
import { openReanalysis } from "../shared/reanalyse.js";
import { requiredInWords, settingsInput } from "../shared/settings.js";
import { acting } from "../shared/shell.js";

const seen = ({ revision }) => ({ revision, by: by() });

// A field in a sample has the sample's settings, so they are changed there.
export const changeSettings = (result, sample, settings) =>
  patch(sample ? `samples/${sample.id}` : `results/${result.id}`, { settings, ...seen(sample ?? result) });

async function move(result, assay, sample) {
  const { samples } = await get("samples", { status: "open", assay: result.assay, limit: 100 });
  if (sample && !samples.some(({ id }) => id === sample.id)) samples.push(sample);
  const titled = samples.map((each) => [each.id, [each.name, time(each.counted_at), requiredInWords(assay, each.settings)].filter(Boolean).join(" · ")]);
  const word = sideWord(assay);
  const inputs = {
    to: selectInput("Sample", [["", "No sample"], ...titled], result.sample_id),
    name: textInput("Or a new sample named", ""),
    ...(word && { side: selectInput(assay.sampling ? "Side of the chamber" : word, [1, 2].map((each) => [each, `${word} ${each}`]), result.side) }),
    adopt: checkInput(`Give it that sample's settings in place of ${requiredInWords(assay, result.settings)}`, false),
  };
  const offerAdoption = () => {
    const { settings } = samples.find(({ id }) => id === Number(inputs.to.control.value)) ?? result;
    inputs.adopt.element.hidden = requiredInWords(assay, settings) === requiredInWords(assay, result.settings);
  };
  inputs.to.control.onchange = offerAdoption;
  offerAdoption();
  async function submit({ to, name, side, adopt }) {
    const recipe = { assay: result.assay, method: result.method, settings: result.settings };
    const id = name ? (await post("samples", { name, ...recipe, counted_at: result.taken_at, by: by() })).id : to && Number(to);
    await post(`results/${result.id}/move`, { sample_id: id, side: side && Number(side), adopt_settings: adopt, ...seen(result) });
  }
  openForm({ title: "Move this field", inputs, confirm: "Move", submit });
}

const correctSettings = async (result, assay, sample) =>
  openForm({
    title: "Correct the settings",
    text: sample ? `They hold for every field of ${sample.name}.` : "They hold for this field alone.",
    inputs: { settings: settingsInput(assay, result.settings) },
    submit: ({ settings }) => changeSettings(result, sample, settings),
  });

const erase = async (result) =>
  openForm({
    title: `Delete ${nameOf(result)}?`,
    text: "The field, its image and its name are removed for good. To keep it but not count it, leave it out instead.",
    confirm: "Delete for good",
    danger: true,
    async submit() {
      await post(`results/${result.id}/delete`, seen(result));
      location.replace(result.sample_id ? `/samples/${result.sample_id}` : "/");
    },
  });

// `sample()` gives its sample as it is shown at the moment of the click.
export function fieldActions(editor, assay, sample) {
  const result = editor.stored;
  const exporting = isUsable(result) && button("Export…", () => openExport("This field, as reviewed.", { field: result.id }));
  const again = !result.replaced && button("Analyse again…", acting(() => openReanalysis("results", editor.stored)));
  if (result.signed || result.replaced) return [again, exporting];
  const staging = assay.staging && html("a", { class: "button", href: `/staging/fields/${result.id}` }, "Stages");
  const action = (title, open) => button(title, acting(() => open(editor.stored, assay, sample())));
  const isRepeat = ["overlap", "other page"].includes(sample()?.pool.not_pooled[result.id]);
  const [title, kind] = result.left_out ? ["Include", "include"] : isRepeat ? ["Pool anyway", "pool_anyway"] : ["Leave out", "leave_out"];
  const toggle = button(title, () => editor.edit({ kind }));
  const checked = result.review?.checked;
  const hint = "You have looked at the whole field, and every mark is right. Checked and corrected fields can teach.";
  const check = button(checked ? "✓ Checked" : "Mark as checked", () => editor.edit({ kind: checked ? "uncheck" : "check" }), { title: hint });
  const report = !sample() && !result.left_out && html("a", { class: "button", href: `/api/export?format=report&field=${result.id}` }, "Report");
  return [isUsable(result) && [staging, check, toggle, action("Move…", move), action("Settings…", correctSettings), report], again, exporting, action("Delete…", erase)];
}

export function neighbours(result, sample) {
  const ids = sample?.fields.map(({ id }) => id) ?? [];
  const index = ids.indexOf(result.id);
  if (ids.length < 2 || index < 0) return [];
  const link = (step, sign, title) =>
    html("a", { class: "button", href: `/fields/${ids.at((index + step) % ids.length)}`, "aria-label": title }, sign);
  return [link(-1, "‹", "Previous field"), html("span", { class: "quiet" }, `${index + 1} of ${ids.length}`), link(1, "›", "Next field")];
}
