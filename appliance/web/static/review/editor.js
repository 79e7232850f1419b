// Sends a field's edits in order. Marks change at once; the figures are always the daemon's.

import { post } from "../shared/api.js";
import { by } from "../shared/person.js";
import { redraw, toast } from "../shared/shell.js";

// An object that is not stored yet has no id, and cannot be edited until it has.
function foresee(objects, edit, usual) {
  if (edit.kind === "remove") return objects.filter((each) => each.id !== edit.object_id);
  if (edit.kind === "relabel") return objects.map((each) => (each.id === edit.object_id ? { ...each, label: edit.label } : each));
  if (edit.kind !== "add") return objects;
  const { width, height } = usual;
  return [...objects, { x: edit.x - width / 2, y: edit.y - height / 2, width, height, label: edit.label, counted: true, score: 1 }];
}

export class Editor {
  stored;
  #unsent = [];
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    window.addEventListener("beforeunload", (event) => this.#unsent.length > 1 && event.preventDefault());
  }

  get shown() {
    const { objects, width } = this.stored;
    const usual = objects[objects.length >> 1] ?? { width: width / 50, height: width / 50 };
    return { ...this.stored, objects: this.#unsent.reduce((all, edit) => foresee(all, edit, usual), objects) };
  }

  // While edits are on their way, a newer revision from elsewhere must not slip under them unseen.
  offer(result) {
    if (this.#unsent.length || result.revision < this.stored?.revision) return;
    this.stored = result;
    this.#onChange();
  }

  edit(edit) {
    this.#unsent.push(edit);
    this.#onChange();
    if (this.#unsent.length === 1) this.#send();
  }

  async #send() {
    while (this.#unsent.length) {
      try {
        const { id, revision } = this.stored;
        this.stored = await post(`results/${id}/edits`, { edit: this.#unsent[0], revision, by: by() });
        this.#unsent.shift();
      } catch (error) {
        this.#unsent = [];
        toast(`Not saved: ${error.message}`, "fault");
      }
      this.#onChange();
    }
    redraw();
  }
}
