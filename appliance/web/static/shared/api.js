// Talks to the daemon. A refusal is thrown as an Error with its `status`, and the `key` of the value at fault if known.

const READ_TIMEOUT_MS = 30_000;

function refusal(status, detail) {
  if (Array.isArray(detail)) return Object.assign(new Error(detail[0].msg), { status, key: detail[0].loc.at(-1) });
  const [, key, message] = /^(\w+)=[^:]*: (.*)/s.exec(detail) ?? [];
  return Object.assign(new Error(message ?? detail), { status, key });
}

// Never settles, so that the page asks for nothing more while the next one loads.
function leaveForLogin() {
  location.assign(`/login${query({ next: location.pathname + location.search + location.hash })}`);
  return new Promise(() => {});
}

async function answer(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("Scopeside does not answer. What you see may be out of date.");
  });
  if (response.ok) return response;
  if (response.status === 401) await leaveForLogin();
  const body = await response.json().catch(() => ({ detail: response.statusText }));
  throw refusal(response.status, body.detail);
}

const call = async (path, options) => (await answer(path, options)).json();

export function query(values) {
  const given = Object.entries(values)
    .flatMap(([key, value]) => [value].flat().map((each) => [key, each]))
    .filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const get = (path, values = {}) => call(path + query(values), { signal: AbortSignal.timeout(READ_TIMEOUT_MS) });

const sending = (method) => (path, body) =>
  call(path, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

export const post = sending("POST");
export const patch = sending("PATCH");
export const remove = sending("DELETE");

// Fetched rather than followed as a link, so that a refusal is told and not saved as the file.
export async function download(path, values) {
  const response = await answer(path + query(values));
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), READ_TIMEOUT_MS);
}

export const sendFile = (path, file, values) => call(path + query(values), { method: "POST", body: file });

export const upload = (file, values) => sendFile("uploads", file, { name: file.name, ...values });
