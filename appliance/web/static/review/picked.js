// The measures of the picked object, and those of the level that the slider shows.

import { button, byId, fillOnChange, html } from "../shared/dom.js";
import { viewer } from "../shared/field-view.js";
import { sentence } from "../shared/format.js";
import { layers } from "../shared/layers.js";
import { styleOf, swatch } from "../shared/marks.js";
import { atLevel, measureInWords } from "../shared/measures.js";

const row = ({ title, text }) => html("div", {}, html("dt", {}, title), html("dd", {}, text));

function describe(object, assay) {
  const { left_out_for: cause, ...measures } = atLevel(object.measures, assay.levels, layers.level);
  const isText = ([, value]) => typeof value === "string";
  const entries = Object.entries(measures).toSorted((a, b) => isText(b) - isText(a));
  const close = button("×", () => viewer.pick(undefined), { "aria-label": "Close", title: "Key: Esc" });
  return [
    html("h2", {}, swatch(styleOf(assay.labels, object.label, object.counted)), html("span", { class: "grow" }, `${sentence(object.label)} · ${object.id}`), close),
    (cause || !object.counted) && html("p", { class: "note caution" }, `Not counted${cause ? `: ${cause}` : ""}.`),
    entries.length ? html("dl", {}, entries.map((each) => row(measureInWords(...each)))) : html("p", { class: "quiet" }, "No measures."),
  ];
}

function levelFigures(objects, { levels }) {
  const figures = levels.measures.flatMap((key) => {
    const values = objects.map((each) => each.measures?.[`${key}_${layers.level}`]).filter(Number.isFinite);
    return values.length ? [measureInWords(key, values.reduce((sum, each) => sum + each) / values.length)] : [];
  });
  return figures.map(({ title, text }) => `${title} ${text}`).join(" · ") || "no values";
}

export function showPicked(result, assay) {
  const object = viewer.picked && result.objects.find(({ id }) => id === viewer.picked);
  byId("picked").hidden = !object;
  fillOnChange("picked", [object, layers.level], () => object && describe(object, assay));
  byId("level-figures").hidden = !assay.levels || byId("stage").hidden;
  if (!assay.levels) return;
  const [whose, objects] = object ? [`Object ${object.id}`, [object]] : ["Means of those measured", result.objects.filter((each) => each.counted)];
  const words = `${whose}, at level ${layers.level}: ${levelFigures(objects, assay)}`;
  fillOnChange("level-figures", words, () => words);
}
