// One gallery's objects over the whole sample, and the edits that are made to them.

import { get, post } from "../shared/api.js";
import { by } from "../shared/person.js";
import { redraw, toast } from "../shared/shell.js";

const AT_A_TIME = 48;

const keyOf = ({ result_id, object }) => `${result_id} ${object.id}`;

export class Exhibits {
  listed = new Map();
  total;
  isHeld = false; // after an edit the order stays, so that a verdict does not shuffle those still to be judged
  #wanted = AT_A_TIME;
  #loaded;
  #revisions = new Map(); // of each field, after the last edit from here
  #done = [];
  #unsent = 0;
  #sending = Promise.resolve();
  #sample;
  #number;
  #onChange;

  constructor(number, onChange) {
    [this.#number, this.#onChange] = [number, onChange];
  }

  get hasMore() {
    return this.#wanted < this.total;
  }

  get canUndo() {
    return this.#done.length > 0;
  }

  async load(sample) {
    this.#sample = sample;
    const state = `${sample.revision} ${this.#wanted}`;
    if (this.#unsent || this.#loaded === state) return;
    const edits = this.#sending;
    const { total, exhibits } = await get(`samples/${sample.id}/galleries/${this.#number}`, { limit: this.#wanted });
    if (edits !== this.#sending) return; // it is older than an edit, after which another follows
    const pooled = new Set(sample.fields.map(({ id }) => id).filter((id) => !sample.pool.not_pooled[id]));
    const kept = this.isHeld ? [...this.listed.values()].filter((each) => pooled.has(each.result_id)) : [];
    const steady = (each) => ({ ...each, span: (this.isHeld && this.listed.get(keyOf(each))?.span) || each.span });
    this.listed = new Map([...kept, ...exhibits.map(steady)].map((each) => [keyOf(each), each]));
    [this.total, this.#loaded] = [total, state];
    this.#onChange();
  }

  more() {
    this.#wanted += AT_A_TIME;
    redraw();
  }

  rankAgain() {
    [this.isHeld, this.#loaded] = [false, undefined];
    redraw();
  }

  edit(exhibit, edit) {
    this.isHeld = true;
    const { result_id } = exhibit;
    const seen = this.#sample.fields.find(({ id }) => id === result_id)?.revision ?? 0;
    this.#send(async () => {
      if (edit.label === exhibit.object.label) return;
      await this.#post(result_id, edit, Math.max(seen, this.#revisions.get(result_id) ?? 0));
      this.#done.push(result_id);
    });
  }

  // With the revision after the last edit from here, so that someone else's later one is never undone.
  undo() {
    this.#send(async () => {
      const id = this.#done.pop();
      if (id !== undefined) await this.#post(id, { kind: "undo" }, this.#revisions.get(id));
    });
  }

  async #post(id, edit, revision) {
    if (this.#revisions.get(id) < revision) this.#done = this.#done.filter((each) => each !== id);
    const field = await post(`results/${id}/edits`, { edit, revision, by: by() });
    this.#revisions.set(id, field.revision);
    const objects = new Map(field.objects.map((each) => [each.id, each]));
    for (const each of this.listed.values()) {
      if (each.result_id !== id) continue;
      each.isRemoved = !objects.has(each.object.id);
      each.object = objects.get(each.object.id) ?? each.object;
    }
  }

  #send(step) {
    this.#unsent++;
    this.#sending = this.#sending
      .then(step)
      .catch((error) => toast(`Not saved: ${error.message}`, "fault"))
      .finally(() => {
        this.#onChange();
        if (!--this.#unsent) redraw();
      });
  }
}
