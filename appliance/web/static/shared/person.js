// Who is at this browser, for the record: the login, or where there are no accounts, the name that was typed.

import { post } from "./api.js";
import { openForm } from "./dialog.js";
import { byId, fill } from "./dom.js";
import { textInput } from "./inputs.js";

const KEY = "scopeside.person";
const { login } = byId("person").dataset;

export const personsName = () => login ?? localStorage.getItem(KEY) ?? "";

export const by = () => personsName() || "someone at the page";

export function rememberPerson(name) {
  if (!login) localStorage.setItem(KEY, name);
  fill("person", personsName() || "Your name");
}

// For a signature. A login cannot be typed over.
export function nameInput() {
  const input = textInput("Your name", personsName(), { required: true });
  input.control.readOnly = Boolean(login);
  return input;
}

const askName = () =>
  openForm({
    title: "Who is working?",
    text: "Changes made in this browser are recorded under this name.",
    inputs: { name: textInput("Your name", personsName()) },
    submit: ({ name }) => rememberPerson(name),
  });

// Tabs share one session, so none may go on showing the last person's name.
const otherTabs = new BroadcastChannel("scopeside.login");
otherTabs.onmessage = () => location.reload();

const offerLogout = () =>
  openForm({
    title: `Logged in as ${login}`,
    text: "Your changes and signatures are recorded under this name.",
    confirm: "Log out",
    async submit() {
      await post("logout");
      otherTabs.postMessage("changed");
      location.assign("/login");
    },
  });

rememberPerson(personsName());
byId("person").onclick = login ? offerLogout : askName;
