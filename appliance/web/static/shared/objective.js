// An objective in words, and the input that chooses one by its name.

import { selectInput } from "./inputs.js";

export const objectiveInWords = ({ name, um_per_px }) => `${name}, ${Number(um_per_px.toPrecision(4))} µm a pixel`;

// `none` is the title of choosing none. With no objective saved there is nothing to ask.
export function objectiveInput(objectives, none) {
  const input = selectInput("Objective", [["", none], ...objectives.map((each) => [each.name, objectiveInWords(each)])], "");
  input.element.hidden = !objectives.length;
  return input;
}
