// Talks to the daemon.

const TIMEOUT_MS = 30_000;

async function call(path, options) {
  const response = await fetch(`/api/${path}`, { signal: AbortSignal.timeout(TIMEOUT_MS), ...options });
  const body = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(body.detail), { status: response.status });
  return body;
}

export const get = (path) => call(path);

export const post = (path, body) =>
  call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
