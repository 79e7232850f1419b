// A class of the lab's own, made in review.

import { post } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { sentence } from "../shared/format.js";
import { selectInput, textInput } from "../shared/inputs.js";

export function openNewClass(assay) {
  const shipped = assay.labels.filter((each) => !each.counts_as).map(({ name }) => [name, sentence(name)]);
  const hint = "Concentrations and shares take its objects for this. It cannot be changed later.";
  openForm({
    title: "A class of your own",
    text: "It gets a tool, a colour and a count of its own, and can be taught.",
    inputs: {
      name: textInput("Name", "", { required: true }),
      counts_as: selectInput("Counts as", [["", ""], ...shipped], "", { required: true, hint }),
    },
    confirm: "Add",
    async submit(values) {
      await post(`assays/${encodeURIComponent(assay.name)}/classes`, values);
      location.reload(); // tools, keys, legend and galleries all follow from the declaration
    },
  });
}
