"""ImageJ's threshold, watershed and Analyze Particles, tuned for each set, beside Scopeside's defaults."""

import json
from dataclasses import replace
from statistics import median

from appliance.assays.declaration import Method
from appliance.assays.findings import FieldReport, Findings
from appliance.evaluation.conventions import UNSTATED, Conventions
from appliance.evaluation.scoring import score_images
from appliance.pipeline import Analyser
from benchmarks.bench import Bench, read_pixels
from benchmarks.figures import MILLISECONDS, SCORE, SHARE, Figure, Table
from benchmarks.imagej.running import ImageJ, Recipe, warm_imagej
from benchmarks.imagej.tuning import COUNTING_SETS, NUCLEI_SETS, RECIPES
from benchmarks.scores import f1_figure
from benchmarks.topics.speed import analysis_seconds

_TIMED_IMAGES = 10
_TIMINGS = 30


def measure(bench: Bench) -> list[Table]:
    tuned = json.loads(RECIPES.read_text())
    recipes = {name: Recipe(**tuned[name]["recipe"]) for name in COUNTING_SETS + NUCLEI_SETS}
    with warm_imagej() as imagej:
        scores = [figure for name, recipe in recipes.items() for figure in accuracy(bench, imagej, name, recipe)]
        times = [_time(bench, imagej, name, recipe) for name, recipe in recipes.items()]
    return [
        Table("Scopeside's defaults, and ImageJ tuned on each set's train (val)", scores),
        Table("Median time from decoded pixels to results (val); the target is ImageJ's macro in a warm JVM", times),
    ]


def accuracy(bench: Bench, imagej: ImageJ, name: str, recipe: Recipe) -> list[Figure]:
    """ImageJ stands in as a method of the set's assay, so that it is scored as `scopeside evaluate` scores."""
    outlines = name in NUCLEI_SETS
    conventions = Conventions(ignored=()) if outlines else UNSTATED

    def find(frame, settings, networks) -> Findings:
        found = imagej.find(frame.pixels, recipe, outlines=outlines)
        return Findings(frame.width, frame.height, found.objects, id_mask=found.ids)

    stand_in = replace(
        bench.analyser(name).assay,
        methods={"imagej": Method("Analyze Particles.", (), find)},
        report=lambda findings, settings, pixel_size: FieldReport(findings.objects, {}, pixel_size),
    )
    theirs = score_images(Analyser(stand_in), bench.images(name), conventions=conventions)
    ours = bench.evaluation(name, None, conventions)
    key, what, form = ("dice", "Dice of the matched", SCORE) if outlines else ("count_error", "count error", SHARE)
    return [
        f1_figure(f"{name}, Scopeside", ours, theirs.scores["f1"]),
        f1_figure(f"{name}, ImageJ", theirs),
        Figure(f"{name}, Scopeside, {what}", ours.scores[key], form),
        Figure(f"{name}, ImageJ, {what}", theirs.scores[key], form),
    ]


def _time(bench: Bench, imagej: ImageJ, name: str, recipe: Recipe) -> Figure:
    """ImageJ's first rounds are left out, as Java is still compiling."""
    images = bench.images(name)
    timed = [read_pixels(image.path) for image in images[:: -(-len(images) // _TIMED_IMAGES)]]
    kept = -(-_TIMINGS // len(timed))
    rounds = [
        [imagej.find(each, recipe, outlines=name in NUCLEI_SETS).seconds for each in timed] for _ in range(2 * kept)
    ]
    theirs = median(median(timings) for timings in zip(*rounds[kept:], strict=True))
    ours = median(analysis_seconds(timed, _TIMINGS, bench.analyser(name)))
    note = f"{len(timed)} images; ImageJ takes {theirs / ours:.1f} times as long"
    return Figure(name, 1000 * ours, MILLISECONDS, at_most=1000 * theirs, note=note)
