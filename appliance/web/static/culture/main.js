// What comes after a count. With ?sample=ID, both parts start from that sample.

import { get } from "../shared/api.js";
import { assayNamed } from "../shared/assays.js";
import { byId, fill, fillOnChange, html } from "../shared/dom.js";
import { span } from "../shared/format.js";
import { follow, redraw } from "../shared/shell.js";
import { growth } from "./growth.js";
import { takeStockFrom } from "./seeding.js";

const form = byId("growth-form");
const cultureOf = (sample) => sample.culture || sample.name;
let started = false;

async function start() {
  const id = Number(new URLSearchParams(location.search).get("sample"));
  const samples = [];
  for (const each of (await get("samples", { limit: 200 })).samples) if ((await assayNamed(each.assay)).sampling) samples.push(each);
  const sample = id ? await get(`samples/${id}`) : undefined;
  fill("cultures", [...new Set(samples.map(cultureOf))].map((value) => html("option", { value })));
  if (sample ?? samples[0]) form.elements.culture.value ||= cultureOf(sample ?? samples[0]);
  if (sample) takeStockFrom(sample, await assayNamed(sample.assay));
  started = true;
}

async function draw() {
  if (!started) await start();
  const { culture, from, to } = Object.fromEntries(new FormData(form));
  const found = culture.trim() ? await get("growth", { culture: culture.trim(), ...span(from, to) }) : { points: [] };
  fillOnChange("growth", [found, form.clientWidth], () => growth(found, form.clientWidth));
}

form.oninput = redraw;
form.onsubmit = (event) => event.preventDefault();
window.addEventListener("resize", redraw);
follow(draw);
