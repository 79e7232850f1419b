// The figures of a field or a sample, as its assay declares them.

import { html } from "./dom.js";
import * as format from "./format.js";
import { inWords, schemaOf } from "./settings.js";

const PIXEL_SIZE_SOURCES = { user: "as given", objective: "the objective's", file: "from the file", ruling: "from the ruling" };

export const fact = (title, text, detail, attributes = {}) =>
  html("div", attributes, html("dt", {}, title), html("dd", {}, text), detail && html("dd", { class: "quiet detail" }, detail));

const MANY_INTERVALS = 4;

const hash = (sha256) => html("span", { title: `SHA-256 ${sha256}` }, sha256.slice(0, 12));

function headline(quantity, summary) {
  const title = quantity.unit ? `${quantity.title}, ${quantity.unit}` : quantity.title;
  const value = format.hasValue(quantity, summary)
    ? html("p", { class: quantity.kind === "text" ? "value words" : "value" }, format.value(quantity, summary))
    : html("p", { class: "value withheld" }, "No value");
  return fact(title, value, format.interval(quantity, summary), { "data-key": quantity.key });
}

const settingFacts = (assay, settings, keys) =>
  keys.filter((key) => settings[key] !== null).map((key) => fact(schemaOf(assay, key).title, inWords(assay, key, settings[key])));

// Where there are many, each interval stands on its figure's line.
function lesserFacts(summary, assay) {
  const lesser = assay.quantities.filter((each) => !each.headline);
  const known = lesser.filter((each) => format.hasValue(each, summary));
  // A missing share could be read as none. Other figures often just do not apply.
  const withheld = assay.sampling ? [] : lesser.filter((each) => each.kind === "share" && each.interval && summary[each.key] === null);
  const isBrief = known.filter((each) => format.interval(each, summary)).length >= MANY_INTERVALS;
  const line = (each) => {
    const [text, interval] = [format.valueWithUnit(each, summary), format.interval(each, summary)];
    if (!isBrief || !interval) return fact(each.title, text, interval, { "data-key": each.key });
    const ends = html("span", { class: "quiet ends", title: interval }, format.briefInterval(each, summary));
    return fact(each.title, [text, " ", ends], undefined, { "data-key": each.key });
  };
  return [
    known.map(line),
    isBrief && html("div", {}, html("dd", { class: "quiet detail" }, "In brackets: 95% intervals")),
    withheld.length > 0 && fact("No value", "", withheld.map((each) => each.title).join("; ")),
  ];
}

export function figures({ summary, warnings }, settings, assay, ...moreFacts) {
  const notable = Object.keys(settings).filter((key) => settings[key] !== schemaOf(assay, key).default);
  return [
    html("dl", { class: "headlines" }, assay.quantities.filter((each) => each.headline).map((each) => headline(each, summary))),
    html("ul", { class: "warnings" }, warnings.map((each) => html("li", { class: "note caution" }, format.sentence(each)))),
    html(
      "dl",
      { class: "facts" },
      lesserFacts(summary, assay),
      settingFacts(assay, settings, notable),
      moreFacts,
    ),
  ];
}

// A sample's result, with all that its fields warn of.
export const resultOf = ({ pool, field_warnings }) => ({ summary: pool.summary, warnings: [...pool.warnings, ...field_warnings] });

function goalBar(title, counted, wanted) {
  const words = `${counted >= wanted ? "✓ " : ""}${counted} of ${wanted}`;
  const bar = html("progress", { value: counted, max: wanted, "aria-label": `${title}: ${words}` });
  return html("p", { class: "goal" }, html("span", { class: "quiet" }, title), html("span", {}, words), bar);
}

// How far a sample is from its assay's goal, and each of its slides.
export function goalProgress({ progress }, assay) {
  if (!progress) return [];
  const { counted, wanted, by_slide } = progress;
  const title = assay.quantities.find((each) => each.key === assay.goal.key)?.title ?? "Counted";
  return [goalBar(title, counted, wanted), by_slide?.map((each, index) => goalBar(`Slide ${index + 1}`, each, wanted))];
}

function provenance(result, assay) {
  const facts = [
    fact("Assay", `${assay.title}, method ${result.method}`),
    settingFacts(assay, result.settings, Object.keys(result.settings)),
    result.width && fact("Image", `${result.width} × ${result.height} px`),
    result.image_sha256 && fact("Image hash", hash(result.image_sha256)),
    Object.entries(result.model_sha256).map(([name, sha256]) => fact("Model", name, hash(sha256))),
    result.seconds && fact("Analysis took", `${Math.round(1000 * result.seconds)} ms`),
    fact("Scopeside", result.version),
  ];
  return html("details", {}, html("summary", {}, "How this was measured"), html("dl", { class: "facts" }, facts));
}

export const isUsable = (result) => result.status === "ok" && !result.replaced;

// Without what is withheld now, and without concentrations that rest on settings which were corrected since.
function firstAnswer({ history, summary }, assay) {
  const stale = history.some((each) => each.action === "settings changed") ? (assay.sampling?.concentrations ?? []) : [];
  return Object.fromEntries(Object.entries(history[0].summary).filter(([key]) => summary[key] !== null && !stale.includes(key)));
}

function sectionFacts({ sections = [] }, assay) {
  const byLabel = (counts) => assay.labels.flatMap(({ name }) => (counts[name] ? `${counts[name]} ${name}` : [])).join(", ");
  return sections.length > 1 && sections.map(({ section, count, labels }) => fact(`Section ${section}`, `${count}`, byLabel(labels)));
}

export function fieldFigures(result, assay) {
  if (!isUsable(result)) return provenance(result, assay);
  const known = result.um_per_px !== null;
  const pixelSize = fact("Pixel size", known ? `${format.decimal(result.um_per_px)} µm` : "unknown", PIXEL_SIZE_SOURCES[result.um_per_px_source]);
  const first = `Before any correction: ${format.headlinesInWords(firstAnswer(result, assay), assay)}`;
  const [headlines, ...rest] = figures(result, result.settings, assay, sectionFacts(result, assay), pixelSize);
  const title = result.sample_id !== null && html("h2", {}, "This field");
  return [title, headlines, result.edited && html("p", { id: "machine", class: "quiet" }, first), rest, provenance(result, assay)];
}

const WHY_APART = {
  duplicate: "it has the same pixels as an earlier one.",
  "left out": "it was left out.",
  "no area": "it has no trusted area.",
  overlap: "it shows the same cells as an earlier one. To use it instead, leave that one out.",
  "other model": "another model analysed it than the first field. Analyse the sample again to pool them.",
  "other page": "another page of its file is. To use it instead, leave that one out.",
};

const progressInWords = ({ counted, wanted, by_slide }, side) =>
  `${by_slide ? `Slide ${side}: ${by_slide[side - 1]}` : counted} of the ${wanted} wanted`;

// The pooled result in brief, leading to the sample's page, and why `field` is no part of it.
export function sampleCard({ id, name, pool }, assay, field) {
  const apart = Object.keys(pool.not_pooled).length;
  const why = WHY_APART[pool.not_pooled[field.id]];
  return html(
    "a",
    { class: "sample-card", href: `/samples/${id}` },
    html("span", { class: "clipped" }, `${name} ›`),
    html("strong", {}, format.gist(pool.summary, assay)),
    html("span", { class: "quiet" }, `${format.fields(pool.pooled)} pooled${apart ? `, ${apart} not` : ""}`),
    pool.progress && html("span", { class: "quiet" }, progressInWords(pool.progress, field.side)),
    why && html("span", { class: "caution" }, `This field is not pooled: ${why}`),
    format.disagreement(pool) && html("span", { class: "caution" }, format.disagreement(pool)),
  );
}

export const thumbnail = (result) =>
  result.status === "ok"
    ? html("img", { class: "thumbnail", loading: "lazy", alt: "", src: `/api/results/${result.id}/thumbnail` })
    : html("span", { class: "thumbnail fault", "aria-hidden": true }, "!");

export const recordEntry = ({ made_at, made_by }, text, after) =>
  html("li", {}, html("span", {}, text), html("span", { class: "quiet" }, [format.time(made_at), made_by, after].filter(Boolean).join(" · ")));
