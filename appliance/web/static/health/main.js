// How each instrument has fared over weeks, and the daemon's alerts.

import { get, post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { badge, button, byId, fillOnChange, html } from "../shared/dom.js";
import { decimal, sentence, time } from "../shared/format.js";
import { by } from "../shared/person.js";
import { follow, redraw } from "../shared/shell.js";
import { dateOf, dayNumber, dustCard, trendCard } from "./trend.js";

const REFRESH_MS = 5000; // readings and alerts come without a change of revision
const [CARD_PX, GAP_PX, PADDING_PX] = [400, 8, 30]; // as in page.css
const SHORTEST_SPAN_DAYS = 14;

const drifting = (instrument) => instrument.trends.filter((each) => each.state === "drifting");

function nameOf(instrument) {
  const { source, assay, objective, um_per_px, width, height } = instrument;
  const lens = objective ?? (um_per_px && `about ${decimal(um_per_px)} µm a pixel`);
  return [drifting(instrument).length && "Drifting", source, assay, lens, `${width} × ${height}`].filter(Boolean).join(" · ");
}

function verdict(instrument, others) {
  if (!instrument) return html("p", { class: "note good" }, "Focus, illumination, dust and pixel size are plotted here once pictures have been analysed.");
  const { id, normal_from, normal_by } = instrument;
  const flagged = drifting(instrument).map((each) => each.title.toLowerCase().split(": ").at(-1));
  const accept = () =>
    openForm({
      title: "Take this as normal?",
      text: "Do so after a change that was meant, such as a new lamp. The next days set this instrument's normal values, and its history stays.",
      confirm: "Take as normal",
      submit: () => post(`health/instruments/${id}/normal`, { by: by() }),
    });
  return [
    flagged.length > 0 &&
      html("p", { class: "note fault row" }, html("span", { class: "grow" }, `Drift in ${flagged.join(", ")}.`), button("Take as normal", accept)),
    others > 0 && html("p", { class: "note caution" }, `${others} other ${others === 1 ? "instrument drifts" : "instruments drift"}.`),
    normal_from && html("p", { class: "quiet" }, `Normal values count from ${dateOf(dayNumber(normal_from))}, as set by ${normal_by}.`),
  ];
}

function cards(instrument, specks, width) {
  if (!instrument) return [];
  const days = instrument.trends.flatMap((trend) => trend.days.map((each) => dayNumber(each.day)));
  const last = Math.max(...days);
  const span = [Math.min(...days, last - SHORTEST_SPAN_DAYS), last];
  const columns = Math.max(1, Math.floor((width + GAP_PX) / (CARD_PX + GAP_PX)));
  const inner = (width + GAP_PX) / columns - GAP_PX - PADDING_PX;
  return [instrument.trends.map((each) => trendCard(each, span, inner)), specks?.length > 0 && dustCard(specks, instrument)];
}

function alertList(alerts, stalled) {
  const line = ({ message, began_at, ended_at }) =>
    html(
      "li",
      {},
      badge(ended_at ? "Over" : "Now", ended_at ? "" : "fault"),
      html("span", { class: "quiet" }, ` ${time(began_at)}${ended_at ? ` to ${time(ended_at)}` : ""}`),
      html("p", {}, sentence(message)),
    );
  if (!alerts.length && !stalled.length) return html("p", { class: "quiet" }, "No folder or camera has been lost, and the disk has had room.");
  return html("ul", {}, stalled.map((each) => html("li", { class: "note fault" }, `Stalled: ${each}.`)), alerts.map(line));
}

async function draw() {
  const { instruments, alerts, stalled } = await get("health", { weeks: byId("weeks").value });
  const chosen = instruments.find((each) => String(each.id) === byId("instrument").value) ?? instruments.find((each) => drifting(each).length) ?? instruments[0];
  const names = instruments.map((each) => [each.id, nameOf(each)]);
  fillOnChange("instrument", names, () => names.map(([value, name]) => html("option", { value }, name)));
  byId("instrument").value = chosen?.id ?? "";
  byId("choice").hidden = !chosen;
  const { specks } = chosen ? await get(`health/instruments/${chosen.id}/dust`) : {};
  const others = instruments.filter((each) => each !== chosen && drifting(each).length).length;
  const width = document.querySelector("main").clientWidth;
  fillOnChange("verdict", [chosen, others], () => verdict(chosen, others));
  fillOnChange("trends", [chosen, specks, width], () => cards(chosen, specks, width));
  fillOnChange("alerts", [alerts, stalled], () => alertList(alerts, stalled));
}

byId("choice").onchange = redraw;
window.addEventListener("resize", redraw);
setInterval(redraw, REFRESH_MS);
follow(draw);
