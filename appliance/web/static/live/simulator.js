// The simulated microscope's stage and focus, and the truth about its sample.

import { post } from "../shared/api.js";
import { button, byId, fill, fillOnChange, html, isTyping } from "../shared/dom.js";
import { scientific } from "../shared/format.js";
import { acting } from "../shared/shell.js";

const SQUARE_UM = 1000;
const FOCUS_UM = 15;
const MOVES = [
  ["ArrowLeft", "←", "Move left", { right_um: -SQUARE_UM }],
  ["ArrowUp", "↑", "Move up", { down_um: -SQUARE_UM }],
  ["ArrowDown", "↓", "Move down", { down_um: SQUARE_UM }],
  ["ArrowRight", "→", "Move right", { right_um: SQUARE_UM }],
  [",", "F−", "Lower the focus", { focus_um: -FOCUS_UM }],
  [".", "F+", "Raise the focus", { focus_um: FOCUS_UM }],
];

const order = (command) => acting(() => post("live/stage", command));
const buttons = new Map(MOVES.map(([key, sign, title, command]) => [key, button(sign, order(command), { "aria-label": title, title: `${title}. Key: ${key}` })]));
fill("stage-pad", [...buttons.values()]);

document.addEventListener("keydown", (event) => {
  if (byId("stage-pad").hidden || isTyping(event) || event.defaultPrevented || event.altKey || !buttons.has(event.key)) return;
  event.preventDefault();
  if (!event.repeat) buttons.get(event.key).click();
});

function truthAndOrders({ cells_per_ml, viability, is_automatic }) {
  const truth = `The simulated truth: ${scientific(cells_per_ml)} cells/mL, ${Math.round(100 * viability)}% live.`;
  const another = button("Another filling", order({ new_sample: true }));
  return is_automatic
    ? html("p", { class: "quiet" }, `${truth} The stage moves by itself until you move it.`)
    : [html("p", { class: "quiet" }, truth), html("p", { class: "row" }, button("Move by itself", order({ automatic: true })), another)];
}

export function showSimulator(stage) {
  byId("stage-pad").hidden = !stage;
  fillOnChange("simulator", [stage?.filling, stage?.is_automatic], () => stage && truthAndOrders(stage));
}
