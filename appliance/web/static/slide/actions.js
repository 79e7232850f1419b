// What can be done to a whole slide.

import { download, patch, post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { button } from "../shared/dom.js";
import { decimalCommaInput } from "../shared/export.js";
import { textInput } from "../shared/inputs.js";
import { by } from "../shared/person.js";
import { acting } from "../shared/shell.js";
import { openAddWells, openPickSamples } from "./setup.js";

const rename = (slide) =>
  openForm({
    title: "Rename the slide",
    inputs: { name: textInput("Name or barcode", slide.name, { required: true }) },
    submit: (values) => patch(`slides/${slide.id}`, values),
  });

const erase = (slide) =>
  openForm({
    title: `Delete ${slide.name}?`,
    text: "Its confirmations are removed for good. The wells' samples and fields stay, without grades.",
    confirm: "Delete for good",
    danger: true,
    submit: () => post(`slides/${slide.id}/delete`, { by: by() }).then(() => location.replace("/slides")),
  });

const exportSlide = (slide) =>
  openForm({
    title: "Export",
    text: "CSV, a row for each well.",
    inputs: { decimal_comma: decimalCommaInput() },
    confirm: "Download",
    submit: (values) => download(`slides/${slide.id}/export`, values),
  });

// `latest()` gives the slide as it is shown at the moment of the click.
export function slideActions(latest) {
  const action = (title, open, attributes) => button(title, acting(async () => open(latest())), attributes);
  return [
    action("Delete…", erase),
    action("Rename…", rename),
    action("Export…", exportSlide),
    action("Print", () => window.print()),
    action("Pick samples…", openPickSamples),
    action("Add wells…", openAddWells, { class: "primary" }),
  ];
}
