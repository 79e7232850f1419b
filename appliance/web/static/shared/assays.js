// The assays' declarations, each fetched once.

import { get } from "./api.js";

const declarations = new Map();

export async function assayNamed(name) {
  if (!declarations.has(name)) declarations.set(name, await get(`assays/${encodeURIComponent(name)}`));
  return declarations.get(name);
}
