// What the parts of the page need to know of a well.

import { query } from "../shared/api.js";
import { sentence } from "../shared/format.js";

export const CONTROL_ROLES = ["negative control", "positive control"];

export const titleOf = ({ role, specimen, dilution }) =>
  [role !== "patient" && sentence(role), specimen, dilution && `1:${dilution}`].filter(Boolean).join(" ");

export const wellPath = (slide, well) => `slides/${slide.id}/wells/${well.sample_id}`;

export const pooledFields = (well) => well.fields.filter((each) => each.pooled);

export const pictureAddress = (field, { black, white }, side) => `/api/slides/pictures/${field.id}${query({ black, white, side })}`;

export function groupOf(well) {
  if (well.role !== "patient") return "controls";
  if (!well.grade) return "ungraded";
  return (well.confirmed_pattern ?? well.grade) === "negative" ? "negative" : "reacting";
}
