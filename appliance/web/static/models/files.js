// What goes in and out of the Models page as a file.

import { download, remove, sendFile } from "../shared/api.js";
import { openForm } from "../shared/dialog.js";
import { button, html } from "../shared/dom.js";
import { textInput } from "../shared/inputs.js";
import { by } from "../shared/person.js";
import { acting, redraw, toast } from "../shared/shell.js";

const LONGEST_CARD = 8000;

function fileInput(title, accept) {
  const control = html("input", { type: "file", accept });
  return { element: html("fieldset", {}, html("label", {}, title, control)), read: () => control.files[0] };
}

// Notepad's "Unicode" is UTF-16.
async function textOf(file) {
  if (file.size > LONGEST_CARD) throw new Error(`${file.name} is no card: that is a few lines of TOML.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder({ 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]] ?? "utf-8").decode(bytes);
}

function openAdding({ assay }) {
  const inputs = {
    file: fileInput("ONNX file, bioimage.io package or exported model", ".onnx,.zip"),
    card: fileInput("Its card, for an ONNX file from elsewhere", ".toml,.txt"),
    method: textInput("Name of the method", "", { hint: "By default the file's name." }),
  };
  async function submit({ file, card, method }) {
    if (!file) throw new Error("Choose a file.");
    const added = await sendFile(`assays/${assay}/models`, file, { file: file.name, method, card: card && (await textOf(card)), by: by() });
    toast(`${added.name} passed its checks. Rehearse it next.`);
    redraw();
  }
  openForm({ title: "Add a model", text: "It is run once to check it. Nothing changes until you promote it.", inputs, confirm: "Add", submit });
}

const openRemoving = (path, name) =>
  openForm({
    title: `Remove ${name}?`,
    text: "Its results stay as they are. Download it first if you may want it again.",
    confirm: "Remove",
    danger: true,
    submit: () => remove(path).then(redraw),
  });

// The buttons at the top of the page. `models` is the answer of /api/assays/NAME/models.
export const assayFileActions = (models) => [button("Add a model…", () => openAdding(models))];

// The buttons on the card of one of its `methods`.
export function methodFileActions({ assay, uses }, { name, origin }) {
  if (origin !== "lab") return [];
  const path = `assays/${assay}/models/${name}`;
  const isInUse = uses.some((each) => each.method === name);
  return [button("Download", acting(() => download(path, {}))), !isInUse && button("Remove…", () => openRemoving(path, name))];
}
