// A foot switch types one key, and makers choose different ones.

import { isTyping } from "../shared/dom.js";

const CONTROLS_KEYS = [" ", "Enter"];
const KEYS = [...CONTROLS_KEYS, "PageDown", "PageUp", "b", "B"];

// A button that was clicked keeps the focus, and the switch must not press it again. One reached with Tab is meant.
export function onFootSwitch(action) {
  let usesTab = false;
  document.addEventListener("pointerdown", () => (usesTab = false));
  document.addEventListener("keydown", (event) => {
    if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    usesTab ||= event.key === "Tab";
    const isForControl = usesTab && CONTROLS_KEYS.includes(event.key) && event.target.closest("a, button, input");
    if (!KEYS.includes(event.key) || isForControl) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
}
