// Starts a whole slide again, and first asks for its pixel size if that is what it lacks.

import { post } from "./api.js";
import { openForm } from "./dialog.js";
import { numberInput } from "./inputs.js";

export const lacksPixelSize = (result) => result.whole_slide && /pixel size/.test(result.error);

export async function retrySlide(result) {
  const submit = (values) => post("jobs", { result_id: result.id, ...values }).then(() => location.assign("/#"));
  if (!lacksPixelSize(result)) return submit({});
  const hint = "The scanner's software shows it. A 20x scan has about 0.5, and a 40x scan about 0.25.";
  const inputs = { um_per_px: numberInput("Micrometres a pixel", null, { required: true, positive: true, hint }) };
  openForm({ title: "Pixel size", text: `Every length on ${result.image} rests on it.`, inputs, confirm: "Analyse", submit });
}
