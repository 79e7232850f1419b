// A sample, a field or a deletion as a row of the list.

import { post } from "../shared/api.js";
import { badge, button, html } from "../shared/dom.js";
import { thumbnail } from "../shared/figures.js";
import { fields, headlinesInWords, nameOf, sentence, time } from "../shared/format.js";
import { reviewBadge } from "../shared/needs-review.js";
import { acting, toast } from "../shared/shell.js";

const what = (title, ...about) =>
  html("span", { class: "what" }, html("strong", { class: "clipped" }, title), html("span", { class: "quiet clipped" }, about.filter(Boolean).join(" · ")));

const figure = (text, kind = "") => html("span", { class: `figure ${kind}` }, text);

const row = (href, parts, state) =>
  html("li", {}, html(href ? "a" : "div", { class: "entry", href }, parts), html("span", { class: "state" }, state));

export function sampleEntry(sample, assay) {
  const { pool } = sample;
  const about = what(sample.name, time(sample.counted_at), sample.operator, assay.title, fields(pool.pooled));
  const isOverruled = sample.confirmed_pattern && sample.confirmed_pattern !== pool.summary[assay.controls.pattern];
  const figures = isOverruled ? `Confirmed as ${sample.confirmed_pattern}, in place of the machine's pattern` : headlinesInWords(pool.summary, assay);
  const result = [pool.sides?.agree === false && "Sides disagree", pool.slides?.agree === false && "Slides disagree", figures].filter(Boolean).join(" · ");
  const state = sample.signed_at ? badge("✓ Signed", "good") : badge(sample.collecting ? "Counting" : "Not signed");
  return row(`/samples/${sample.id}`, [about, figure(result || "No result")], state);
}

const retry = (result) =>
  acting(async () => {
    const { error } = await post(`results/${result.id}/retry`);
    toast(error ? `Again no result: ${error}` : `Counted ${nameOf(result)}.`, error ? "fault" : "good");
  });

export function fieldEntry(result, assay) {
  const parts = [thumbnail(result), what(nameOf(result), time(result.taken_at), result.sample_name, result.again_of && `analysed again by ${result.method}`)];
  const href = `/fields/${result.id}`;
  if (result.error) return row(href, [parts, figure(sentence(result.error), "cause")], !result.signed && button("Try again", retry(result)));
  const state = result.left_out ? badge("Left out", "caution") : reviewBadge(result) || (result.edited && badge("Edited", "good"));
  return row(href, [parts, figure(headlinesInWords(result.summary, assay))], state);
}

export function deletionEntry({ made_at, made_by, sample_id, fields: count, images_kept }) {
  const title = sample_id === null ? "A field" : `Sample ${sample_id}, with ${fields(count)}`;
  const kept = `Image files kept because other results are of the same file: ${images_kept}`;
  return row(undefined, [what(title, time(made_at), `deleted by ${made_by}`), figure(images_kept ? kept : "Images and names removed")]);
}
