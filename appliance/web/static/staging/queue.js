// The objects to stage, in their order. A verdict shows at once, and is stored in turn behind the keys.

import { get, post } from "../shared/api.js";
import { by } from "../shared/person.js";
import { idInAddress, redraw, toast } from "../shared/shell.js";

export const PERSON = "person";
export const isOfSample = location.pathname.startsWith("/staging/samples/");
export const address = `${isOfSample ? "samples" : "results"}/${idInAddress()}/staging`;

const keyOf = (item) => `${item.result_id}/${item.object.id}`;

// The undecided come first, and of those the ones that a machine could read. What a person has confirmed comes last.
const rank = ({ staged_by, object }) => (staged_by === PERSON ? 3 : staged_by ? 2 : object.measures.stageable ? 0 : 1);

export class Queue {
  items = [];
  place = 0; // one past the last item, it is the end
  #steps = [];
  #waiting = 0;
  #sent = 0;
  #broken = false;
  #turn = Promise.resolve();

  get current() {
    return this.items[this.place];
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  get isSaving() {
    return this.#waiting > 0;
  }

  // Keeps the order and the place, unless it is to sort again.
  async load({ sort = false } = {}) {
    const sent = this.#sent;
    if (this.#waiting) return;
    const { objects, revisions, ...about } = await get(address);
    if (sent !== this.#sent) return;
    const places = new Map(sort ? [] : this.items.map((item, place) => [keyOf(item), place]));
    const order = (item) => places.get(keyOf(item)) ?? places.size + rank(item);
    const shown = this.current && keyOf(this.current);
    const wasAtEnd = this.items.length > 0 && !shown;
    // Undo takes back a field's last edit, which must not be someone else's.
    this.#steps = this.#steps.filter((item) => revisions[item.result_id] === this.revisions[item.result_id]);
    Object.assign(this, about, { revisions, items: objects.toSorted((one, other) => order(one) - order(other)) });
    const kept = this.items.findIndex((item) => keyOf(item) === shown);
    this.place = sort ? 0 : wasAtEnd ? this.items.length : kept < 0 ? Math.min(this.place, this.items.length) : kept;
    this.#broken = false;
  }

  go(place) {
    this.place = Math.max(0, Math.min(place, this.items.length));
  }

  // With null, it cannot be staged.
  stage(stage) {
    const item = this.current;
    if (!item || this.signed || this.#broken) return;
    const label = stage ? this.staging.stages[stage] : this.staging.unstaged;
    const object = { ...item.object, label, measures: { ...item.object.measures, stage } };
    this.#steps.push(item);
    this.items[this.place] = { ...item, object, staged_by: PERSON };
    this.#send(item, { kind: "stage", object_id: object.id, label, stage });
    const isOpen = (each) => each.staged_by !== PERSON;
    const next = [this.items.findIndex((each, place) => place > this.place && isOpen(each)), this.items.findIndex(isOpen)];
    // One who is going through confirmed ones again is taken to the next of those.
    this.go(isOpen(item) ? (next.find((place) => place >= 0) ?? this.items.length) : this.place + 1);
  }

  undo() {
    if (!this.canUndo || this.signed || this.#broken) return;
    const item = this.#steps.pop();
    this.place = this.items.findIndex((each) => keyOf(each) === keyOf(item));
    this.items[this.place] = item;
    this.#send(item, { kind: "undo" });
  }

  #send(item, edit) {
    const id = item.result_id;
    this.#waiting++;
    this.#sent++;
    this.#turn = this.#turn.then(async () => {
      try {
        if (!this.#broken) this.revisions[id] = (await post(`results/${id}/edits`, { edit, revision: this.revisions[id], by: by() })).revision;
      } catch (error) {
        // The keys behind a refused one are dropped with it, and the page goes back to what is stored.
        [this.#broken, this.#steps] = [true, []];
        this.go(this.items.findIndex((each) => keyOf(each) === keyOf(item)));
        toast(error.message, "fault");
      }
      if (!--this.#waiting) redraw();
    });
  }
}
