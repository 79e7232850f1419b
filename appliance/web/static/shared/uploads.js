// Sends files that are dropped on the page or picked from a dialog.

import { upload } from "./api.js";
import { html } from "./dom.js";
import { fields } from "./format.js";
import { acting, redraw, toast } from "./shell.js";

let batchesUnsent = 0;

// Leaving the page would drop the files that are still to be sent.
window.addEventListener("beforeunload", (event) => batchesUnsent && event.preventDefault());

async function send(files, destination) {
  const problems = [];
  let [counted, slides] = [0, 0];
  for (const [index, file] of files.entries()) {
    toast(`Counting ${index + 1} of ${files.length}…`);
    const { results, job } = await upload(file, destination).catch((error) => ({ results: [{ error: error.message }] }));
    if (job) slides += 1;
    counted += results.filter((each) => !each.error).length;
    problems.push(...results.filter((each) => each.error).map((each) => `${file.name}: ${each.error}`));
    redraw();
  }
  const refused = problems.length ? ` ${problems.length} not counted. ${problems[0]}` : "";
  const queued = slides ? `${slides === 1 ? "The whole slide is" : `${slides} whole slides are`} being analysed; the Bench shows how far.` : "";
  toast(`${counted || !slides ? `${fields(counted)} added. ` : ""}${queued}`.trim() + refused, refused ? "fault" : "good");
}

// `destination()` gives the sample and side at the moment of the drop. All its files go there, whatever is pressed
// meanwhile. Returns a function that opens the picker.
export function acceptFiles(destination) {
  const take = acting(async ([...files]) => {
    if (!files.length) return;
    batchesUnsent++;
    try {
      await send(files, await destination());
    } finally {
      batchesUnsent--;
    }
  });
  const picker = html("input", { type: "file", multiple: "", hidden: "", accept: ".jpg,.jpeg,.png,.tif,.tiff,.bmp,.webp,.nd2,.lif,.czi,.svs,.ndpi,.btf,.tf8" });
  picker.onchange = () => {
    take(picker.files);
    picker.value = "";
  };
  document.body.append(picker);
  // A thumbnail dragged within the page arrives as a file too, and must never be counted.
  document.ondragstart = (event) => event.preventDefault();
  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  };
  document.ondragleave = () => document.body.classList.remove("dropping");
  document.ondrop = (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    take(event.dataTransfer.files);
  };
  return () => picker.click();
}
