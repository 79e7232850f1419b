// The dilution and seeding calculator. It answers as one types.

import { post } from "../shared/api.js";
import { byId, fill, html } from "../shared/dom.js";
import { fact } from "../shared/figures.js";
import { decimal, scientific, sentence } from "../shared/format.js";
import { complainBeside, numberInput, readAll, selectInput } from "../shared/inputs.js";
import { writeNumber } from "../shared/numbers.js";

const amount = (title) => numberInput(title, null, { positive: true });
const stock = amount("Stock, live cells/mL");
const inHand = amount("In hand, mL (optional)");
const mode = selectInput("Make", [["volume", "A volume at a density"], ["wells", "Wells or flasks"]], "volume");
const MODES = {
  volume: {
    inputs: { target_per_ml: amount("Target, cells/mL"), final_ml: amount("Volume to make, mL") },
    request: (values) => values,
    isComplete: ({ target_per_ml, final_ml }, inHandMl) => target_per_ml && (final_ml || inHandMl),
  },
  wells: {
    inputs: { cells: amount("Cells in each"), volume: amount("Volume of each, mL"), wells: amount("How many, with spares") },
    request: ({ cells, volume, wells }) => ({ target_per_ml: cells / volume, final_ml: volume * wells }),
    isComplete: (values) => Object.values(values).every(Boolean),
  },
};

const volume = (ml) => (ml && ml < 1 ? `${decimal(1000 * ml)} µL` : `${Number(ml.toFixed(2))} mL`);
const large = (title, ml) => fact(title, html("p", { class: "value" }, volume(ml)));

const mixture = ({ stock_ml, medium_ml, final_ml, cells, warnings }) => [
  html("dl", { class: "headlines" }, large("Take of the stock", stock_ml), large("Add medium", medium_ml)),
  html("p", { class: "quiet" }, `That makes ${volume(final_ml)} with ${scientific(cells)} cells.`),
  warnings.map((each) => html("p", { class: "note caution" }, each)),
];

let asked = 0;

async function calculate() {
  const chosen = MODES[mode.control.value];
  const inputs = { stock_per_ml: stock, in_hand_ml: inHand, ...chosen.inputs };
  const turn = ++asked;
  for (const each of Object.values(MODES)) each.element.hidden = each !== chosen;
  try {
    const { stock_per_ml, in_hand_ml, ...values } = readAll(inputs);
    if (!stock_per_ml || !chosen.isComplete(values, in_hand_ml)) {
      return fill("mixture", html("p", { class: "quiet" }, "Fill in the amounts to see what to pipette."));
    }
    const answer = await post("seeding", { stock_per_ml, in_hand_ml, ...chosen.request(values) });
    if (turn === asked) fill("mixture", mixture(answer));
  } catch (error) {
    if (turn === asked) fill("mixture", !complainBeside(inputs, error) && html("p", { class: "note fault" }, sentence(error.message)));
  }
}

export function takeStockFrom(sample, assay) {
  const key = assay.sampling?.concentrations.find((each) => Number.isFinite(sample.pool.summary[each]));
  const title = assay.quantities.find((each) => each.key === key)?.title.toLowerCase();
  fill("stock-source", key ? `The stock is the ${title} of ${sample.name}.` : `${sample.name} has no concentration.`);
  if (key) stock.control.value = writeNumber(Number(sample.pool.summary[key].toPrecision(4)));
  calculate();
}

const pair = (inputs) => html("div", { class: "pair" }, inputs.map((each) => each.element));
for (const each of Object.values(MODES)) each.element = pair(Object.values(each.inputs));
fill("seeding-inputs", pair([stock, inHand]), mode.element, Object.values(MODES).map((each) => each.element));
stock.control.addEventListener("input", () => fill("stock-source"));
byId("seeding").oninput = calculate;
byId("seeding").onsubmit = (event) => event.preventDefault();
calculate();
