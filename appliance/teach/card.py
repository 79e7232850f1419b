"""What a taught model says of itself. It travels inside the model's file."""

from typing import Literal

from pydantic import BaseModel, Field

from appliance.assays.declaration import Label

FinderKind = Literal["taught", "imported", "retrained"]
Classifier = Literal["softmax", "lda", "qda", "svm", "forest"]


class Tally(BaseModel):
    """The examples of one class."""

    stage: str
    title: str
    examples: int
    specimens: int


class Check(BaseModel):
    """A module, tried on specimens that it had not learnt from."""

    title: str
    within: str | None = Field(description="The coarser stage that it splits.")
    classes: list[Tally]
    confusion: list[list[int]] | None = Field(default=None, description="Rows are true classes. Null with too few.")
    accuracy: float | None = Field(default=None, description="The mean over classes.")
    lacking: list[str] = Field(description="What to add. Only with none does the module stage by itself.")
    held_out: str = Field(default="specimen", description="What was held out together.")
    classifier: Classifier = "softmax"
    selected: list[str] = Field(default=[], description="The features that it chose, the most often chosen first.")
    furthest: float | None = Field(default=None, description="What lies further from the examples gets no stage.")


class Card(BaseModel):
    """A model has a finder, classifiers, or both. `checks` has one for each classifier, passed or not."""

    format: Literal[1, 2] = 2
    assay: str
    taught_at: str
    taught_by: str
    version: str
    networks: dict[str, str] = Field(default={}, description="The hashes of those that made its features, by name.")
    features: list[str] = []
    checks: list[Check] = []
    notes: list[str] = Field(default=[], description="What was left out of the examples, and why.")
    finder: FinderKind | None = Field(default=None, description="Null where the assay's own network finds the objects.")
    own_classes: list[Label] = Field(default=[], description="The lab's classes that it gives.")
    overrules: list[str] = Field(default=[], description="The assay's labels that its classifier may change.")
    learnt_from: list[str] = Field(default=[], description="The hash of each field's pixels.")
    groups: list[str] = Field(default=[], description="The specimens, where it learnt from a labelled folder.")

    @property
    def classifies(self) -> bool:
        return any(not each.lacking for each in self.checks)

    @property
    def is_usable(self) -> bool:
        return self.finder is not None or self.classifies
