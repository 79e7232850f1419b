// The assay's galleries over the whole sample, one at a time. One key relabels the picked object.

import { button, byId, fill, html, press } from "../shared/dom.js";
import { nameOf } from "../shared/format.js";
import { caption, closeUp, closeUpAddress } from "../shared/gallery.js";
import { redraw } from "../shared/shell.js";
import { editFor, onGalleryKey, verdicts } from "../shared/verdicts.js";
import { Exhibits } from "./exhibits.js";

let sample, assay, gallery, exhibits;
let picked;
let isOpening = true; // until a gallery that is not empty is found, or a person chooses one
let tiles = new Map(); // by close-up; they are kept, as the browser would fetch each picture again

function newTile(key, picture) {
  const pick = () => {
    picked = key;
    showPicked();
  };
  return html("li", {}, button([picture, html("span", { class: "caption" })], pick, { "data-key": key, onfocus: pick }));
}

function showTiles() {
  const before = tiles;
  tiles = new Map();
  for (const [key, exhibit] of exhibits.listed) {
    const address = closeUpAddress(exhibit, gallery);
    const tile = before.get(address) ?? newTile(key, closeUp(address, exhibit, gallery));
    const hasLeft = exhibit.isRemoved || (gallery.labels.length > 0 && !gallery.labels.includes(exhibit.object.label));
    const words = exhibit.isRemoved ? html("strong", {}, "removed") : caption(exhibit.object, gallery, assay.levels);
    tile.querySelector(".caption").replaceWith(html("span", { class: "caption" }, words));
    tile.classList.toggle("left", hasLeft);
    tiles.set(address, tile);
  }
  const [list, wanted] = [byId("exhibits"), [...tiles.values()]];
  if ([...list.children].some((each, place) => each !== wanted[place])) list.replaceChildren();
  list.append(...wanted.slice(list.children.length));
}

const pickedButton = () => byId("exhibits").querySelector("[aria-pressed=true]");

function showPicked() {
  const exhibit = exhibits.listed.get(picked);
  const field = exhibit && sample.fields.find(({ id }) => id === exhibit.result_id);
  press(byId("exhibits").querySelectorAll("button"), (each) => each.dataset.key === picked);
  for (const each of byId("verdicts").children) each.disabled = !exhibit || exhibit.isRemoved;
  const hint = exhibits.listed.size > 0 && (sample.signed_at ? "Pick one to see its field." : "Pick one, then say what it is.");
  const link = byId("its-field");
  link.hidden = !field;
  if (field) Object.assign(link, { href: `/fields/${field.id}`, textContent: `Review its field, ${nameOf(field)}` });
  fill("gallery-hint", !field && (exhibits.total === 0 && !hint ? "This sample has none." : hint));
}

function show() {
  const hadFocus = byId("exhibits").contains(document.activeElement);
  showTiles();
  showPicked();
  if (hadFocus) pickedButton()?.focus({ preventScroll: true });
  fill("gallery-total", exhibits.total > 0 && `${exhibits.total} in all`);
  byId("more-exhibits").hidden = !exhibits.hasMore;
  byId("rank-again").hidden = !exhibits.isHeld;
  byId("verdicts").hidden = Boolean(sample.signed_at) || !exhibits.listed.size;
  byId("undo").hidden = Boolean(sample.signed_at) || !exhibits.canUndo;
}

// Moves on to the next, so that one key for each goes through them all.
function judge(verdict) {
  const exhibit = exhibits.listed.get(picked);
  if (!exhibit || exhibit.isRemoved || sample.signed_at) return;
  exhibits.edit(exhibit, editFor(verdict, exhibit.object));
  const tile = pickedButton().parentNode;
  (tile.nextSibling ?? tile).firstChild.focus();
}

function choose(number, byPerson) {
  if (byPerson) isOpening = false;
  gallery = assay.galleries[number];
  exhibits = new Exhibits(number, show);
  press(byId("which-gallery").children, (each) => each === byId("which-gallery").children[number]);
  show();
  redraw();
}

function onKey(event) {
  onGalleryKey(event, assay, judge);
  if ((event.ctrlKey || event.metaKey) && event.key === "z") exhibits.undo();
}

function setUp() {
  const keyHint = ({ key }) => key && html("kbd", { "aria-hidden": true }, key.toUpperCase());
  fill("which-gallery", assay.galleries.map(({ title }, number) => button(title, () => choose(number, true))));
  fill("verdicts", verdicts(assay).map((each) => button([each.title, keyHint(each)], () => judge(each))));
  byId("more-exhibits").onclick = () => exhibits.more();
  byId("rank-again").onclick = () => exhibits.rankAgain();
  byId("undo").onclick = () => exhibits.undo();
  byId("galleries").onkeydown = onKey;
  choose(0);
}

export async function showGalleries(shown, declared) {
  [sample, assay] = [shown, declared];
  byId("galleries").hidden = !assay.galleries.length || !sample.pool.pooled;
  if (byId("galleries").hidden) return;
  if (!exhibits) setUp();
  await exhibits.load(sample);
  const next = assay.galleries.indexOf(gallery) + 1;
  if (exhibits.total > 0) isOpening = false;
  if (isOpening && exhibits.total === 0 && next < assay.galleries.length) choose(next);
}
