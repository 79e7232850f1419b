// An objective in words, and the input that chooses one by its name.

import { post } from "./api.js";
import { openForm } from "./dialog.js";
import { button, html } from "./dom.js";
import { numberInput, selectInput, textInput } from "./inputs.js";

export const objectiveInWords = ({ name, um_per_px }) => `${name}, ${Number(um_per_px.toPrecision(4))} µm a pixel`;

function openNewObjective(select) {
  const hint = "On the slide: a scale bar's length in µm over its length in pixels.";
  openForm({
    title: "Pixel size",
    text: "It is kept under this name for later samples.",
    inputs: {
      name: textInput("Name, such as 100× oil", "", { required: true }),
      um_per_px: numberInput("Micrometres a pixel", null, { required: true, positive: true, hint }),
    },
    async submit(values) {
      // Saving would replace that one, in every protocol too.
      const isTaken = [...select.options].some((each) => each.value.toLowerCase() === values.name.toLowerCase());
      if (isTaken) throw new Error("An objective has that name already. Choose it, or give another name.");
      const saved = await post("objectives", values);
      select.append(html("option", { value: saved.name }, objectiveInWords(saved)));
      select.value = saved.name;
    },
  });
}

// `none` is the title of choosing none.
export function objectiveInput(objectives, none) {
  const input = selectInput("Objective", [["", none], ...objectives.map((each) => [each.name, objectiveInWords(each)])], "");
  input.element.append(button("Give a pixel size…", () => openNewObjective(input.control), { class: "plain" }));
  return input;
}
