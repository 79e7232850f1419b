// What a click or a key on the picture does.

import { button, byId, fill, isTyping, press } from "../shared/dom.js";
import { viewer } from "../shared/field-view.js";
import { isUsable } from "../shared/figures.js";
import { REMOVED, styleOf, swatch } from "../shared/marks.js";
import { editFor, verdictFor, verdicts } from "../shared/verdicts.js";
import { openNewClass } from "./own-class.js";

const FEW_LABELS = 4;

export const isEditable = (result) => isUsable(result) && !result.signed;

export const keyInWords = ({ key }) => key && `Key: ${key.toUpperCase()}`;

export function judge(editor, object, verdict) {
  if (object.id === undefined || object.label === verdict.label || !isEditable(editor.stored)) return;
  editor.edit(editFor(verdict, object));
}

function actAt(editor, point, verdict) {
  const { width, height } = editor.stored;
  const object = viewer.objectAt(point, { reaching: !verdict.label });
  const isInside = point.x >= 0 && point.y >= 0 && point.x <= width && point.y <= height;
  if (object) judge(editor, object, verdict);
  else if (verdict.label && isInside && isEditable(editor.stored)) editor.edit({ kind: "add", ...point, label: verdict.label });
}

function toolsOf(editor, assay) {
  const moveArea = (region) => editor.edit({ kind: "move_area", region });
  const marking = (verdict) => ({
    ...verdict,
    icon: swatch(verdict.label ? styleOf(assay.labels, verdict.label) : REMOVED),
    hint:
      (verdict.label ? `Click to add or relabel as ${verdict.label}` : "Click a mark to remove it") +
      (verdict.key ? `, or point and press ${verdict.key.toUpperCase()}.` : "."),
    onTap: (point) => actAt(editor, point, verdict),
  });
  const reset = button("Back to automatic", () => editor.stored.review.region && moveArea(null), { class: "plain" });
  return [
    {
      title: "Look",
      hint: "Drag to pan; scroll or pinch to zoom. Click a mark for its measures. To correct it, choose a tool.",
      onTap: (point) => viewer.pick(viewer.objectAt(point, { reaching: true })),
    },
    ...verdicts(assay).map(marking),
    assay.movable_area && { title: "Area", hint: ["Drag a rectangle round the part to count.", reset], onRegion: moveArea },
  ].filter(Boolean);
}

export function setUpTools(editor, assay) {
  const tools = toolsOf(editor, assay);
  const buttons = tools.map((tool) => button([tool.icon, tool.title], () => choose(tool), { title: keyInWords(tool) }));

  function choose(tool) {
    press(buttons, (each) => each === buttons[tools.indexOf(tool)]);
    fill("hint", tool.hint);
    if (viewer.picked) viewer.pick(undefined);
    byId("canvas").classList.toggle("editing", tool !== tools[0]);
    Object.assign(viewer, { onTap: tool.onTap ?? (() => {}), onRegion: tool.onRegion });
  }

  fill("tools", buttons, button("New class…", () => openNewClass(assay)));
  document.body.classList.toggle("many-labels", assay.labels.length > FEW_LABELS);
  choose(tools[0]);
  for (const kind of ["undo", "redo"]) byId(kind).onclick = () => editor.edit({ kind });
  document.addEventListener("keydown", (event) => {
    const verdict = !event.defaultPrevented && !event.repeat && verdictFor(event, assay);
    if (verdict && viewer.aim) actAt(editor, viewer.aim, verdict);
    if (isTyping(event)) return;
    if (event.key === "Enter" && event.target === byId("canvas") && viewer.aim) tools[0].onTap(viewer.aim);
    if (event.key === "Escape") choose(tools[0]);
    const step = (event.ctrlKey || event.metaKey) && { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key.toLowerCase()];
    if (step) byId(step).click();
  });
}

export function showTools(result) {
  for (const id of ["tools", "hint", "steps"]) byId(id).hidden = !isEditable(result);
  byId("undo").disabled = !isEditable(result) || !result.review.can_undo;
  byId("redo").disabled = !isEditable(result) || !result.review.can_redo;
}
