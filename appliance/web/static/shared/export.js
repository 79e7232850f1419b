// The form that downloads an export.

import { download } from "./api.js";
import { openForm } from "./dialog.js";
import { checkInput, selectInput } from "./inputs.js";

const KINDS = {
  xlsx: "Excel workbook: samples, fields and objects",
  "csv samples": "CSV, a row for each sample",
  "csv fields": "CSV, a row for each field",
  "csv objects": "CSV, a row for each object",
  overlays: "Marked pictures (JPEG)",
  masks: "Label masks (OME-TIFF)",
  geojson: "Outlines for QuPath (GeoJSON)",
  rois: "Outlines for ImageJ (ROI zip)",
  dataset: "Reviewed fields as a data set (zip)",
};

export const decimalCommaInput = () => checkInput("Decimal commas, for an Excel that writes 0,5", (0.5).toLocaleString().includes(","));

// `which` holds the API's parameters that choose the results.
export function openExport(text, which) {
  const kind = selectInput("Format", Object.entries(KINDS), "xlsx");
  const comma = decimalCommaInput();
  const showComma = () => (comma.element.hidden = !kind.read().startsWith("csv"));
  kind.element.addEventListener("change", showComma);
  showComma();
  openForm({
    title: "Export",
    text,
    inputs: { kind, comma },
    confirm: "Download",
    submit(values) {
      const [format, table] = values.kind.split(" ");
      return download("export", { ...which, format, table, decimal_comma: values.comma });
    },
  });
}
