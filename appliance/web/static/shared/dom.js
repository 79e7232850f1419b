// Builds elements. Strings become text nodes, so a name can never be markup.

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (text, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, text);

export const badge = (text, kind = "") => html("span", { class: `badge ${kind}` }, text);

export function fill(id, ...children) {
  byId(id).replaceChildren();
  build(byId(id), {}, children);
}

const shown = new Map();

// Leaves a part alone while `state` is unchanged, so that it keeps the keyboard's focus and what is typed in it.
export function fillOnChange(id, state, children) {
  const key = JSON.stringify(state);
  if (shown.get(id) === key) return;
  shown.set(id, key);
  const focusable = () => [...byId(id).querySelectorAll("a, button, input, summary")];
  const focused = focusable().indexOf(document.activeElement);
  fill(id, children());
  focusable()[focused]?.focus();
}

export function press(buttons, isPressed) {
  for (const each of buttons) each.ariaPressed = String(isPressed(each));
}

export const isTyping = (event) => Boolean(event.target.closest("dialog, select, textarea, input:not([type=checkbox], [type=range])"));
