// One result, shown large.

import { byId, fill, html } from "./dom.js";
import * as format from "./format.js";
import { legend, overlay } from "./overlay.js";
import { nameOf } from "./result-list.js";
import { inWords, schemaOf } from "./setting-fields.js";

const PIXEL_SIZE_SOURCES = { user: "as given", objective: "the objective's", file: "from the file", ruling: "from the ruling" };

const REPLACED = "This file was only half-written then. The whole file has its own result in the list.";

const isUsable = (result) => result.status === "ok" && !result.replaced;

const fact = (title, text, detail) =>
  html("div", {}, html("dt", {}, title), html("dd", {}, text), detail && html("dd", { class: "quiet detail" }, detail));

const hash = (sha256) => html("span", { title: `SHA-256 ${sha256}` }, sha256.slice(0, 12));

function headline(quantity, summary) {
  const title = quantity.unit ? `${quantity.title}, ${quantity.unit}` : quantity.title;
  const value = format.hasValue(quantity, summary)
    ? html("p", { class: "value" }, format.value(quantity, summary))
    : html("p", { class: "value withheld" }, "No value");
  const element = fact(title, value, format.interval(quantity, summary));
  element.dataset.key = quantity.key;
  return element;
}

function pixelSize(result) {
  if (result.um_per_px === null) return fact("Pixel size", "unknown");
  return fact("Pixel size", `${format.decimal(result.um_per_px)} µm`, PIXEL_SIZE_SOURCES[result.um_per_px_source]);
}

function provenance(result, assay) {
  return [
    fact("Assay", `${assay.title}, method ${result.method}`),
    Object.entries(result.settings).map(([key, value]) => fact(schemaOf(assay, key).title, inWords(assay, key, value))),
    result.width && fact("Image", `${result.width} × ${result.height} px`),
    result.image_sha256 && fact("Image hash", hash(result.image_sha256)),
    Object.entries(result.model_sha256).map(([name, sha256]) => fact("Model", name, hash(sha256))),
    result.seconds && fact("Analysis took", `${Math.round(1000 * result.seconds)} ms`),
    fact("Scopeside", result.version),
    result.history.map((report) => fact(format.sentence(report.reason), format.time(report.made_at), report.made_by)),
  ];
}

function showFigures(result, assay) {
  const { summary } = result;
  const quantities = isUsable(result) ? assay.quantities : [];
  const required = Object.keys(assay.required_settings).filter((key) => (result.settings[key] ?? null) !== null);
  const warnings = isUsable(result) ? result.warnings : [];
  fill("headlines", quantities.filter((quantity) => quantity.headline).map((quantity) => headline(quantity, summary)));
  fill("warnings", warnings.map((warning) => html("li", { class: "note caution" }, format.sentence(warning))));
  fill(
    "quantities",
    quantities
      .filter((quantity) => !quantity.headline && format.hasValue(quantity, summary))
      .map((quantity) => fact(quantity.title, format.valueWithUnit(quantity, summary), format.interval(quantity, summary))),
    isUsable(result) && [
      required.map((key) => fact(schemaOf(assay, key).title, inWords(assay, key, result.settings[key]))),
      pixelSize(result),
    ],
  );
  fill("provenance", provenance(result, assay));
}

let shown = "";

export function showResult(result, assay) {
  const key = JSON.stringify([result.id, result.replaced, result.history]);
  if (key === shown) return;
  shown = key;
  const ok = isUsable(result);
  fill("name", nameOf(result));
  byId("name").title = nameOf(result);
  fill("taken", result.simulated && "Simulated · ", format.time(result.taken_at));
  byId("stage").hidden = byId("legend").hidden = !ok;
  byId("refusal").hidden = ok;
  fill("refusal", !ok && (result.replaced ? REPLACED : `${format.sentence(result.status)}: ${result.error}`));
  fill("stage", ok && overlay(result, assay.labels));
  fill("keys", ok && legend(result, assay.labels));
  showFigures(result, assay);
}
