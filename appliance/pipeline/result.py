"""What became of one image, and its two JSON forms: the public one, and the whole record for storage."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from appliance import __version__
from appliance.assays.findings import FieldReport, Findings, FoundObject, Guide, Summary
from appliance.imaging.frame import PixelSize
from appliance.pipeline.sections import section_counts

Status = Literal["ok", "refused", "failed"]
Json = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Result:
    """`findings` and `report` are set when `status` is ok, and `error` when it is not.

    `given_pixel_size` came from the user or the file; the one that was used is in the report.
    `page` counts from 1. `model_sha256` maps each model's name to its hash.
    """

    image: str
    status: Status
    error: str | None = None
    assay: str
    method: str
    settings: Json
    model_sha256: dict[str, str]
    image_sha256: str | None = None
    page: int = 1
    pages: int = 1
    whole_slide: bool = False
    seconds: float | None = None
    version: str = __version__
    given_pixel_size: PixelSize | None = None
    findings: Findings | None = None
    report: FieldReport | None = None

    @property
    def summary(self) -> Summary:
        return self.report.summary if self.report else {}

    @property
    def objects(self) -> list[FoundObject]:
        return self.report.objects if self.report else []

    @property
    def warnings(self) -> list[str]:
        return self.report.warnings if self.report else []

    @property
    def guides(self) -> list[Guide]:
        return self.report.guides if self.report else []

    @property
    def pixel_size(self) -> PixelSize | None:
        return self.report.pixel_size if self.report else None

    def to_json(self, *, objects: bool = True) -> Json:
        """The form that `analyze --json` and the API give."""
        public: Json = {
            "image": self.image,
            "status": self.status,
            "error": self.error,
            "assay": self.assay,
            "method": self.method,
            "width": self.findings.width if self.findings else None,
            "height": self.findings.height if self.findings else None,
            "um_per_px": self.pixel_size.um_per_px if self.pixel_size else None,
            "um_per_px_source": self.pixel_size.source if self.pixel_size else None,
            "seconds": self.seconds,
            "warnings": self.warnings,
            "summary": self.summary,
            "page": self.page,
            "pages": self.pages,
            "settings": self.settings,
            "image_sha256": self.image_sha256,
            "model_sha256": self.model_sha256,
            "version": self.version,
            "guides": [{"kind": guide.kind, "points": [list(xy) for xy in guide.points]} for guide in self.guides],
        }
        if self.whole_slide:
            public |= {"whole_slide": True, "sections": section_counts(self.objects)}
        if objects:
            public["objects"] = [_object_json(each) for each in self.objects]
        return public

    def to_record(self) -> Json:
        """The public form and what `from_record` needs beside it. Masks are left out."""
        given, findings = self.given_pixel_size, self.findings
        return self.to_json() | {
            "given_pixel_size": given and {"um_per_px": given.um_per_px, "source": given.source},
            "findings": findings
            and {"objects": [_object_json(each) for each in findings.objects], "context": findings.context}
            | ({"overview_size": findings.overview_size} if findings.overview_size else {}),
        }

    @classmethod
    def from_record(cls, record: Json) -> "Result":
        record = {"whole_slide": False} | record
        values = {field.name: record[field.name] for field in fields(cls) if field.name != "report"}
        if given := record["given_pixel_size"]:
            values["given_pixel_size"] = PixelSize(**given)
        if found := record["findings"]:
            objects = [FoundObject(**each) for each in found["objects"]]
            size = tuple(found["overview_size"]) if "overview_size" in found else None
            values["findings"] = Findings(
                record["width"], record["height"], objects, found["context"], overview_size=size
            )
            values["report"] = FieldReport(
                objects=[FoundObject(**each) for each in record["objects"]],
                summary=record["summary"],
                pixel_size=PixelSize(record["um_per_px"], record["um_per_px_source"]) if record["um_per_px"] else None,
                warnings=record["warnings"],
                guides=[Guide(each["kind"], [(x, y) for x, y in each["points"]]) for each in record["guides"]],
            )
        return cls(**values)


def _object_json(found: FoundObject) -> Json:
    # Spelt out: dataclasses.asdict deep-copies, at twenty times the cost.
    return {
        "id": found.id,
        "x": found.x,
        "y": found.y,
        "width": found.width,
        "height": found.height,
        "label": found.label,
        "counted": found.counted,
        "score": found.score,
        "measures": found.measures,
    }
