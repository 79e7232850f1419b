// A well's fields at a size to read, still at the slide's gain, with its confirmations.

import { button, html } from "../shared/dom.js";
import { recordEntry } from "../shared/figures.js";
import { pictureAddress, pooledFields, titleOf } from "./wells.js";

export function enlarge(well, slide) {
  const title = `Well ${well.position}, ${titleOf(well)}`;
  const figure = (field) =>
    html(
      "figure",
      {},
      html("img", { alt: "", loading: "lazy", src: pictureAddress(field, slide.display, 1920) }),
      html("figcaption", {}, html("a", { href: `/fields/${field.id}` }, `Review ${field.image}`)),
    );
  const record = well.confirmations.toReversed().map((each) => recordEntry(each, `Confirmed as ${each.pattern}`, each.outdated && "outdated"));
  const dialog = html(
    "dialog",
    { class: "card enlarged", "aria-label": title, onclose: () => dialog.remove() },
    html("div", { class: "row" }, html("h2", { class: "grow" }, title), button("Close", () => dialog.close())),
    pooledFields(well).map(figure),
    html("ol", { class: "record" }, record),
  );
  document.body.append(dialog);
  dialog.showModal();
}
