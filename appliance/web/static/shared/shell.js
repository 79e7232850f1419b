// Keeps a page in step with the daemon, and shows what the daemon is doing and what is wrong with it.

import { get } from "./api.js";
import { byId, fill, fillOnChange, html } from "./dom.js";
import { sentence } from "./format.js";
import "./person.js";

const POLL_MS = 250;
const TOAST_MS = 7000;

let stale = true;
let wake = () => {};
let toastTimer;

function inWords(source) {
  if (source.kind !== "folder") return source.name;
  return `${source.waiting ? `${source.waiting.toLocaleString()} waiting in` : "Watching"} ${source.name}`;
}

const showProblems = (problems) =>
  fillOnChange("problems", problems, () => problems.map((each) => html("p", { class: "note fault" }, sentence(each))));

function showStatus({ simulated, sources, camera, problems }) {
  byId("simulated").hidden = !simulated;
  const running = sources.filter((source) => source.state === "running").map(inWords);
  fill("sources", [camera && !simulated && `Camera ${camera.name}`, ...running].filter(Boolean).join(" · "));
  showProblems([...new Set(problems.map((each) => each.message))]);
}

export function redraw() {
  stale = true;
  wake();
}

export function toast(text, kind = "good") {
  fill("toast", html("p", { class: `note ${kind}` }, sentence(text)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill("toast"), TOAST_MS);
}

// Wraps what a button does: a refusal is told, and the page then shows what holds.
export const acting = (action) => (event) => action(event).catch((error) => toast(error.message, "fault")).finally(redraw);

// Calls `draw(status)` whenever anything stored changes, and after `redraw`; never twice at once.
// `onStatus` gets every status, for what changes without being stored.
export async function follow(draw, onStatus) {
  for (let drawn; ; ) {
    const woken = new Promise((resolve) => (wake = resolve));
    try {
      if (!document.hidden) {
        const status = await get("status");
        const state = `${status.revision} ${status.collecting}`;
        const wanted = stale || state !== drawn;
        stale = false;
        if (wanted) await draw(status);
        drawn = state;
        showStatus(status);
        onStatus?.(status);
      }
    } catch (error) {
      drawn = undefined;
      showProblems([error.message]);
      if (error.status === 404) return document.querySelectorAll("main, .strip").forEach((each) => each.remove());
    }
    setTimeout(wake, POLL_MS);
    await woken;
  }
}

export const idInAddress = () => Number(location.pathname.split("/").at(-1));
