// The ways from the Models page to the validation report, and to the reviewed fields as a data set.

import { download, query } from "../shared/api.js";
import { button, html } from "../shared/dom.js";
import { acting } from "../shared/shell.js";

export const qualityActions = (assay, reviewed) => [
  button("Export data set", acting(() => download("export", { format: "dataset", assay })), { disabled: reviewed ? undefined : "" }),
  html("a", { class: "button", href: `/validation${query({ assay })}` }, "Validation report"),
];
