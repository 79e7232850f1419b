// Who is at this browser, for the record.

import { openForm } from "./dialog.js";
import { byId, fill } from "./dom.js";
import { textInput } from "./inputs.js";

const KEY = "scopeside.person";

export const personsName = () => localStorage.getItem(KEY) ?? "";

export const by = () => personsName() || "someone at the page";

export function rememberPerson(name) {
  localStorage.setItem(KEY, name);
  fill("person", name || "Your name");
}

rememberPerson(personsName());
byId("person").onclick = () =>
  openForm({
    title: "Who is working?",
    text: "Changes made in this browser are recorded under this name.",
    inputs: { name: textInput("Your name", personsName()) },
    submit: ({ name }) => rememberPerson(name),
  });
