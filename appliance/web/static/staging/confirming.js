// The gallery: one object large, its evidence, and a key for each stage.

import { query } from "../shared/api.js";
import { badge, button, byId, fill, fillOnChange, html, isTyping } from "../shared/dom.js";
import { sentence } from "../shared/format.js";
import { measureInWords } from "../shared/measures.js";
import { PERSON } from "./queue.js";

const LARGE_PX = 900;
const SMALL_PX = 128;
const MARGIN = 1.15;
const BEFORE = 3;
const AFTER = 6;
const FETCHED_AHEAD = 2;
const OTHER_KEYS = { " ": "enter", z: "backspace" };

let queue;
let pictures = new Map();

function address({ result_id, object }, side) {
  const span = Math.ceil(MARGIN * Math.max(object.width, object.height, 1));
  return `/api/results/${result_id}/objects/${object.id}/close-up${query({ side, span })}`;
}

// The daemon forbids caching, so the elements themselves are kept while their objects are near.
function keepPictures() {
  const near = (before, after, side) => queue.items.slice(Math.max(0, queue.place - before), queue.place + after + 1).map((item) => address(item, side));
  const wanted = [...near(0, FETCHED_AHEAD, LARGE_PX), ...near(1, 0, LARGE_PX), ...near(BEFORE, AFTER, SMALL_PX)];
  const kept = pictures;
  pictures = new Map();
  for (const src of wanted) pictures.set(src, pictures.get(src) ?? kept.get(src) ?? html("img", { src, alt: "" }));
}

const stageOf = (item) => (item.staged_by ? item.object.measures.stage : null);

// What Enter confirms.
const proposed = (item) => item && (item.staged_by ? stageOf(item) : item.object.measures.suggested_stage);

function proposal(item) {
  if (!item) return [];
  const { suggested_stage: suggested, not_staged_for: cause } = item.object.measures;
  const source = item.staged_by === PERSON ? badge("Confirmed", "good") : badge(item.staged_by ? `By ${item.staged_by.split("/").at(-1)}` : "Suggested", "caution");
  const words = proposed(item) ?? (item.staged_by ? "Cannot be staged" : "No suggestion");
  return [
    html("p", { class: "row" }, html("strong", {}, words), (item.staged_by || suggested) && source),
    item.staged_by && suggested && suggested !== proposed(item) && html("p", { class: "quiet" }, `The suggestion was ${suggested}.`),
    !item.staged_by && cause && html("p", { class: "note caution" }, `${sentence(cause)}.`),
  ];
}

function evidence(item) {
  const known = queue.staging.evidence.filter((key) => (item?.object.measures[key] ?? null) !== null);
  return known.map((key) => {
    const value = item.object.measures[key];
    const { title, text } = measureInWords(key, value);
    return html("div", {}, html("dt", { hidden: typeof value === "string" ? "" : undefined }, title), html("dd", {}, sentence(text)));
  });
}

function choices() {
  const choice = (title, key, act, shownKey = key) =>
    button([html("kbd", {}, shownKey), title], () => (act(), showConfirming()), { "data-key": key.toLowerCase() });
  return [
    choice("Accept", "Enter", () => queue.stage(proposed(queue.current))),
    Object.keys(queue.staging.stages).map((stage, index) => choice(stage, String(index + 1), () => queue.stage(stage))),
    choice("Cannot stage", "X", () => queue.stage(null)),
    choice("Undo", "Backspace", () => queue.undo(), "Z"),
    choice("Back", "ArrowLeft", () => queue.go(queue.place - 1), "←"),
    choice("Skip", "ArrowRight", () => queue.go(queue.place + 1), "→"),
  ];
}

function enableChoices() {
  const isOpen = !queue.signed && queue.current;
  const special = {
    enter: isOpen && proposed(queue.current),
    backspace: !queue.signed && queue.canUndo,
    arrowleft: queue.place > 0,
    arrowright: queue.current,
  };
  for (const each of byId("choices").children) each.disabled = !(each.dataset.key in special ? special[each.dataset.key] : isOpen);
}

function neighbours() {
  const places = Array.from({ length: BEFORE + AFTER + 1 }, (_, index) => queue.place - BEFORE + index);
  return places.map((place) => {
    const item = queue.items[place];
    if (!item) return html("li", { "aria-hidden": "true" });
    const caption = item.staged_by === PERSON ? `✓ ${stageOf(item) ?? "none"}` : proposed(item) ? `${proposed(item)}?` : "?";
    const attributes = { "aria-current": String(place === queue.place), class: item.staged_by === PERSON ? "confirmed" : "", tabindex: -1 };
    const go = () => (queue.go(place), showConfirming());
    return html("li", {}, button([pictures.get(address(item, SMALL_PX)), html("span", { class: "clipped" }, caption)], go, attributes));
  });
}

function ending(open) {
  const { thing } = queue.staging;
  if (!queue.items.length) return html("p", {}, `There is no whole ${thing} here.`);
  return html("p", {}, open ? `That was the last. ${open} of them ${open === 1 ? "is" : "are"} not confirmed.` : `Every ${thing} is confirmed.`);
}

export function showConfirming() {
  const { items, current } = queue;
  const confirmed = items.filter((each) => each.staged_by === PERSON).length;
  const undecided = items.filter((each) => !each.staged_by).length;
  const byMachine = items.length - confirmed - undecided;
  Object.assign(byId("progress"), { max: items.length || 1, value: confirmed });
  const words = [`${confirmed} of ${items.length} confirmed`, byMachine && `${byMachine} by a taught method`, undecided && `${undecided} unstaged`];
  fill("progress-words", words.filter(Boolean).join(" · "));
  keepPictures();
  const where = current && html("a", { href: `/fields/${current.result_id}` }, `${sentence(queue.staging.thing)} ${current.object.id} in its field`);
  fillOnChange("shown", current ? address(current) : [confirmed, items.length], () => (current ? [pictures.get(address(current, LARGE_PX)), where] : ending(items.length - confirmed)));
  fill("proposal", proposal(current));
  fill("evidence", evidence(current));
  fillOnChange("choices", queue.staging, choices);
  enableChoices();
  fillOnChange("queue", [queue.place, items.map((each) => [each.object.id, each.staged_by, proposed(each)])], neighbours);
}

function onKey(event) {
  const key = OTHER_KEYS[event.key.toLowerCase()] ?? event.key.toLowerCase();
  const isModified = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "backspace");
  if (isTyping(event) || isModified || byId("confirming").hidden) return;
  // Enter belongs to a link or button that the Tab key has reached.
  if (key === "enter" && event.target.matches("a, button")) return;
  const meant = [...byId("choices").children].find((each) => each.dataset.key === key);
  if (!meant) return;
  event.preventDefault();
  // A key that is held down would stage objects unseen.
  if (!event.repeat || key.startsWith("arrow")) meant.click();
}

export function setUpConfirming(ofPage) {
  queue = ofPage;
  document.addEventListener("keydown", onKey);
  // Or Enter would press again what the mouse last pressed, and not accept.
  document.addEventListener("click", (event) => event.detail && event.target.closest("#confirming button, #tabs button")?.blur());
}
