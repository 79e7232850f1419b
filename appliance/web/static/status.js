// What the daemon is doing, and what is wrong with it.

import { byId, fill, html } from "./dom.js";

function inWords(source) {
  if (source.kind !== "folder") return source.name;
  return `${source.waiting ? `${source.waiting.toLocaleString()} waiting in` : "Watching"} ${source.name}`;
}

// Left alone while unchanged, or a screen reader would say it again and again.
export function showProblems(problems) {
  if (byId("problems").textContent === problems.join("")) return;
  fill("problems", problems.map((problem) => html("p", { class: "note fault" }, problem)));
}

export function showStatus({ simulated, sources }) {
  const folder = sources.find((source) => source.kind === "folder");
  const hint = folder ? `Save an image into ${folder.name} and it appears here.` : "The first one is on its way.";
  byId("simulated").hidden = !simulated;
  fill("sources", sources.filter((source) => source.state === "running").map(inWords).join(" · "));
  fill("empty-hint", sources.length ? hint : "Start Scopeside with --watch and the folder that your camera saves into.");
  showProblems(sources.map((source) => source.problem).filter(Boolean));
}
