// The keyboard. A key presses the button of the focused well that names it in `data-key`.

import { isTyping } from "../shared/dom.js";

const STEPS = { ArrowRight: 1, ArrowLeft: -1 };

function step(card, by) {
  const cards = [...document.querySelectorAll(".well")];
  cards[card ? cards.indexOf(card) + by : 0]?.focus();
}

function onKey(event) {
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const card = event.target.closest(".well");
  if (event.key in STEPS) return step(card, STEPS[event.key]);
  if (event.repeat || (event.key === "Enter" && event.target !== card)) return;
  const key = event.key.toLowerCase();
  const buttons = [...(card?.querySelectorAll("[data-key]") ?? [])];
  const meant = key === "n" ? document.querySelector("#confirm-negatives button") : buttons.find((each) => each.dataset.key.toLowerCase() === key);
  if (!meant) return;
  event.preventDefault();
  meant.click();
}

export const listenForKeys = () => document.addEventListener("keydown", onKey);
