"""How new pictures are analysed: the command line's settings, and the facts that only a person can give."""

from collections.abc import Mapping
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.assays.registry import load_assay
from appliance.config.folder import Folder
from appliance.errors import UsageError
from appliance.pipeline import Analyser
from appliance.pipeline.result import Json
from appliance.store import promotions, protocols
from appliance.store.data_folder import DataFolder
from appliance.store.objectives import Objective, objective_named
from appliance.store.own_classes import with_kept_classes
from appliance.store.protocols import Recipe
from appliance.store.samples import Sample
from appliance.teach.rehearsal.editions import keep_networks, with_editions


class Bench:
    """`launched` holds the command line's settings. Those are fixed, so a restart never undoes an answer unseen."""

    def __init__(self, launched: Analyser, folder: DataFolder, *, method_is_fixed: bool = False) -> None:
        self.folder = folder
        self.assay = with_editions(launched.assay, folder)
        self.method, self.method_is_fixed = launched.method, method_is_fixed
        given = launched.settings.model_dump(mode="json", exclude_unset=True)
        self.fixed: Json = {key: value for key, value in given.items() if value is not None}
        self._um_per_px = launched.pixel_size.um_per_px if launched.pixel_size else None
        self._kept: set[tuple[str, str]] = set()

    def assay_named(self, name: str) -> Assay[Any]:
        assay = self.assay if name == self.assay.name else with_editions(load_assay(name), self.folder)
        return with_kept_classes(assay, self.folder)

    def settings(self, db: Database) -> Json:
        """Those of a field in no sample, and of a new sample that is given no others."""
        return checked(self.assay, protocols.last_answer(db, self.assay.name) | self.fixed)

    def recipe_of(self, db: Database, folder: Folder | None) -> Recipe:
        """For a picture from this folder, or from none. A protocol is looked up each time, so a change takes effect."""
        if folder is None:
            return self.recipe(db)
        recipe = self.recipe_after(db, folder.protocol, folder.assay, folder.method, folder.settings, None)
        if folder.um_per_px is None:
            return recipe
        stated = Objective(id=0, name="the watched folder's", um_per_px=folder.um_per_px, origin="typed", made_at="")
        return recipe.model_copy(update={"objective": stated})

    def recipe_after(
        self,
        db: Database,
        protocol: str | None,
        assay: str | None,
        method: str | None,
        settings: Json,
        objective: str | None,
    ) -> Recipe:
        """What is not given comes from the protocol, where one is named."""
        if not protocol:
            return self.recipe(db, assay, method, settings, objective)
        saved = protocols.protocol_named(db, protocol)
        if saved.objective and objective is None:  # by name, to follow the objective's latest measurement
            objective = saved.objective.name
        return self.recipe(db, assay or saved.assay, method or saved.method, saved.settings | settings, objective)

    def recipe(
        self,
        db: Database,
        assay: str | None = None,
        method: str | None = None,
        settings: Json | None = None,
        objective: str | None = None,
    ) -> Recipe:
        """What is not given comes from the bench, or for another assay than the bench's from its defaults."""
        declared = self.assay_named(assay or self.assay.name)
        is_own = declared.name == self.assay.name
        if method:
            declared.method(method)
        promoted = None if is_own and self.method_is_fixed else promotions.default_method(db, declared.name)
        method = method or promoted or (self.method if is_own else declared.default_method)
        values = (self.settings(db) if is_own else {}) | (settings or {})
        calibrated = objective_named(db, objective) if objective else None
        return Recipe(assay=declared.name, method=method, settings=checked(declared, values), objective=calibrated)

    def analyser(self, recipe: Recipe | Sample) -> Analyser:
        pixel_size = recipe.objective.pixel_size if recipe.objective else self._um_per_px
        assay = self.assay_named(recipe.assay)
        if (assay.name, recipe.method) not in self._kept:
            keep_networks(assay, recipe.method)
            self._kept.add((assay.name, recipe.method))
        return Analyser(assay, recipe.method, recipe.settings, pixel_size)

    def answer(self, db: Database, given: Mapping[str, object], made_by: str) -> None:
        parsed = checked(self.assay, self.fixed | dict(given))
        for key in given:
            if key not in self.assay.required_settings:
                raise UsageError(f"{key} can only be set for a sample, or with --set when Scopeside starts")
            if key in self.fixed and parsed[key] != self.fixed[key]:
                raise UsageError(f"{key} was fixed at {self.fixed[key]} when Scopeside was started")
        protocols.add_answer(db, self.assay.name, protocols.last_answer(db, self.assay.name) | dict(given), made_by)
        if missing := missing_from(self.assay, self.settings(db)):
            raise UsageError(f"{' and '.join(missing)} must be given too")


def checked(assay: Assay[Any], values: Mapping[str, object]) -> Json:
    """Every setting of the assay, in the form that is stored."""
    settings: Json = assay.parse_settings(values).model_dump(mode="json")
    return settings


def missing_from(assay: Assay[Any], settings: Json) -> list[str]:
    return [key for key in assay.required_settings if settings.get(key) is None]


def contradicted(assay: Assay[Any], held: Json, wanted: Json) -> list[str]:
    """The facts about the bench that `held` knows and `wanted` gives otherwise."""
    return [key for key in assay.required_settings if held.get(key) not in (None, wanted.get(key))]


def differences(before: Json, after: Json) -> Json:
    return {key: {"from": before.get(key), "to": value} for key, value in after.items() if before.get(key) != value}
