// The list of slides, and the form that starts one.

import { get, post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { byId, fill, fillOnChange, html } from "../shared/dom.js";
import { time } from "../shared/format.js";
import { selectInput, textInput } from "../shared/inputs.js";
import { by } from "../shared/person.js";
import { acting, follow, redraw } from "../shared/shell.js";

const AT_A_TIME = 50;
let limit = AT_A_TIME;

async function openNewSlide() {
  const [{ assays }, { protocols }] = await Promise.all([get("slides", { limit: 0 }), get("protocols")]);
  const starts = [
    ...Object.entries(assays).map(([assay, title]) => ({ title, body: { assay } })),
    ...protocols.filter((each) => each.assay in assays).map(({ name }) => ({ title: name, body: { protocol: name } })),
  ];
  const start = selectInput("Assay or protocol", starts.map((each, index) => [index, each.title]), 0);
  start.element.hidden = starts.length < 2;
  openForm({
    title: "New slide",
    inputs: { name: textInput("Name or barcode", "", { required: true }), start },
    confirm: "Start",
    async submit({ name, start }) {
      const slide = await post("slides", { name, ...starts[start].body, by: by() });
      location.assign(`/slides/${slide.id}`);
    },
  });
}

function entry(slide, assays) {
  const wells = `${slide.well_count} ${slide.well_count === 1 ? "well" : "wells"}`;
  const about = [assays[slide.recipe.assay], wells, time(slide.created_at)].filter(Boolean).join(" · ");
  const name = html("strong", { class: "clipped" }, slide.name);
  return html("li", {}, html("a", { href: `/slides/${slide.id}` }, name, html("span", { class: "quiet" }, about)));
}

async function draw() {
  const { assays, slides } = await get("slides", { limit: limit + 1 });
  const canStart = Object.keys(assays).length > 0;
  const about = `A slide is one run of ${Object.values(assays).join(" or ")}: its wells are graded against its two controls.`;
  const hint = canStart ? about : "No installed assay has slides.";
  byId("new-slide").disabled = !canStart;
  byId("older").hidden = slides.length <= limit;
  fill("none", !slides.length && hint);
  fillOnChange("list", [slides, limit], () => slides.slice(0, limit).map((each) => entry(each, assays)));
}

byId("new-slide").onclick = acting(openNewSlide);
byId("older").onclick = () => {
  limit += AT_A_TIME;
  redraw();
};
follow(draw);
