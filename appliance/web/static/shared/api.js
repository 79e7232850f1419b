// Talks to the daemon. A refusal is thrown as an Error with its `status`, and the `key` of the value at fault if known.

const READ_TIMEOUT_MS = 30_000;

function refusal(status, detail) {
  if (Array.isArray(detail)) return Object.assign(new Error(detail[0].msg), { status, key: detail[0].loc.at(-1) });
  const [, key, message] = /^(\w+)=[^:]*: (.*)/s.exec(detail) ?? [];
  return Object.assign(new Error(message ?? detail), { status, key });
}

async function call(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("Scopeside does not answer. What you see may be out of date.");
  });
  const body = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok) throw refusal(response.status, body.detail);
  return body;
}

export function query(values) {
  const given = Object.entries(values).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const get = (path, values = {}) => call(path + query(values), { signal: AbortSignal.timeout(READ_TIMEOUT_MS) });

const sending = (method) => (path, body) =>
  call(path, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

export const post = sending("POST");
export const patch = sending("PATCH");
export const remove = sending("DELETE");

export const upload = (file, values) => call(`uploads${query({ name: file.name, ...values })}`, { method: "POST", body: file });
