// How the webhook's deliveries are going: a sample's, or with no id all that wait.

import { get, post } from "./api.js";
import { button, fillOnChange, html } from "./dom.js";
import { time } from "./format.js";
import { acting } from "./shell.js";

function note({ receiver, waiting, deliveries }, isOfSample) {
  if (!deliveries.length) return [];
  const last = deliveries.at(-1);
  if (last.delivered_at) return html("p", { class: "note good" }, `Delivered by the webhook, ${time(last.delivered_at)}.`);
  const failed = deliveries.find((each) => each.problem);
  const what = isOfSample ? "Not delivered yet" : `Messages not delivered yet: ${waiting}`;
  const why = !receiver ? "The webhook is off." : failed ? `${failed.problem}. Next try: ${time(failed.due_at)}.` : `Sending to ${receiver}.`;
  const retry = receiver && failed && button("Try now", acting(() => post("webhook/retry")));
  return html("p", { class: "note caution row" }, html("span", { class: "grow" }, `${what}. ${why}`), retry);
}

export async function showDelivery(sample) {
  const state = await get("webhook", { sample });
  fillOnChange("delivery", state, () => note(state, sample !== undefined));
}
