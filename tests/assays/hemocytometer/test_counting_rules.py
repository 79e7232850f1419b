"""What holds for any cells: of the border rule, the counted area, the dilution, pooling and the intervals."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, poisson

from appliance.assays.findings import Findings
from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.assays.hemocytometer.counted_area import CountedArea
from appliance.pipeline.pooling import Member, pool_fields
from appliance.statistics import binomial_interval, poisson_interval
from tests.assays.hemocytometer.fields import USUAL, cells_at, reported

WIDTH, HEIGHT = 800, 600
CONCENTRATIONS = [key + end for key in ("cells_per_ml", "live_cells_per_ml") for end in ("", "_low", "_high")]
POISSON_INTERVALS = [poisson_interval(count) for count in range(150)]
MIRRORED = [{"left": "right", "right": "left"}, {"top": "bottom", "bottom": "top"}]

borders = st.sampled_from(["top-left", "top-right", "bottom-left", "bottom-right"])
seeds = st.integers(0, 2**32 - 1)
edges = st.lists(st.integers(0, 40), min_size=2, max_size=5, unique=True).map(sorted)
fields = st.lists(st.tuples(st.integers(0, 400), st.integers(0, 50), st.floats(0.01, 9)), min_size=1, max_size=8)


def squares(across, down, border):
    columns, rows = (np.column_stack([each[:-1], each[1:]]).astype(float) for each in (across, down))
    return CountedArea(None, columns, rows, np.ones((len(columns), len(rows)), bool), border, 1, "")


def strewn(seed, count=40):
    return np.random.default_rng(seed).uniform(0, (WIDTH, HEIGHT), (count, 2))


def field_of(centres, diameter=10, scale=1):
    return Findings(WIDTH * scale, HEIGHT * scale, cells_at(centres * scale, diameter * scale))


def members(counted, sides=(1,)):
    summaries = [{"count": live + dead, "live": live, "dead": dead, "area_mm2": area} for live, dead, area in counted]
    return [Member(n, str(n), sides[n % len(sides)], False, each) for n, each in enumerate(summaries)]


def pooled(members):
    return pool_fields(members, HEMOCYTOMETER, HEMOCYTOMETER.parse_settings(USUAL)).summary


@given(edges, edges, borders, seeds)
def test_neighbouring_squares_count_each_cell_of_their_block_exactly_once(across, down, border, seed):
    random = np.random.default_rng(seed)  # whole numbers, so that many cells just touch a line
    cells = random.integers(-5, 46, (500, 2)).astype(float), 2.0 * random.integers(1, 5, 500)
    places = product(range(len(across) - 1), range(len(down) - 1))
    times = sum(squares(across[x : x + 2], down[y : y + 2], border).holds(*cells).astype(int) for x, y in places)
    block = squares([across[0], across[-1]], [down[0], down[-1]], border).holds(*cells)
    assert times.tolist() == block.astype(int).tolist() == squares(across, down, border).holds(*cells).tolist()


@given(borders, seeds)
def test_a_cell_counts_if_it_touches_the_square_but_neither_excluded_line(border, seed):
    random = np.random.default_rng(seed)
    centres, diameters = random.uniform(-20, 120, (300, 2)), random.uniform(2, 30, 300)
    low, high = (centres - diameters[:, None] / 2).T, (centres + diameters[:, None] / 2).T
    beyond = {"left": low[0] < 0, "right": high[0] > 100, "top": low[1] < 0, "bottom": high[1] > 100}
    excluded = np.any([crosses for side, crosses in beyond.items() if side not in border], axis=0)
    touches = ((high > 0) & (low < 100)).all(axis=0)
    assert squares([0, 100], [0, 100], border).holds(centres, diameters).tolist() == (touches & ~excluded).tolist()


@given(borders, seeds, st.integers(0, 1), st.floats(12, 40))
def test_a_mirrored_field_under_the_mirrored_rule_counts_the_same_cells(border, seed, axis, diameter):
    centres, mirrored = strewn(seed), strewn(seed)
    mirrored[:, axis] = (WIDTH, HEIGHT)[axis] - centres[:, axis]
    other = "-".join(MIRRORED[axis].get(side, side) for side in border.split("-"))
    one = reported(field_of(centres, diameter), 0.5, border=border)
    two = reported(field_of(mirrored, diameter), 0.5, border=other)
    assert [each.counted for each in one.objects] == [each.counted for each in two.objects]
    assert one.summary["area_mm2"] == pytest.approx(two.summary["area_mm2"])
    assert one.summary["area_mm2"] < WIDTH * HEIGHT * 0.0005**2


@given(seeds, st.integers(2, 4), st.randoms())
def test_neither_the_cameras_scale_nor_the_cells_order_changes_the_concentration(seed, scale, random):
    finer = field_of(strewn(seed), scale=scale)
    finer = replace(finer, objects=random.sample(finer.objects, len(finer.objects)))
    one, two = reported(field_of(strewn(seed)), 1, **USUAL).summary, reported(finer, 1 / scale, **USUAL).summary
    assert one["cells_per_ml"] > 0
    assert [two[key] for key in CONCENTRATIONS] == pytest.approx([one[key] for key in CONCENTRATIONS])


@given(seeds, st.integers(1, 20), st.integers(0, 1000))
def test_a_dilution_multiplies_the_concentrations_and_nothing_else(seed, sample, diluent):
    findings, factor = field_of(strewn(seed)), (sample + diluent) / sample
    plain, diluted = (reported(findings, 1, **USUAL | {"dilution": d}).summary for d in (1, f"{sample}+{diluent}"))
    assert plain["cells_per_ml"] == pytest.approx(plain["count"] / plain["area_mm2"] * 1e4)
    assert diluted == pytest.approx(plain | {key: plain[key] * factor for key in CONCENTRATIONS})


@given(fields, st.sampled_from([(1,), (1, 2)]), st.randoms())
def test_pooling_does_not_depend_on_the_order_of_the_fields(counted, sides, random):
    taken = members(counted, sides)
    assert pooled(random.sample(taken, len(taken))) == pytest.approx(pooled(taken))


@given(fields)
def test_fields_pool_as_one_large_field_would_count(counted):
    parts, whole = pooled(members(counted)), pooled(members([tuple(map(sum, zip(*counted, strict=True)))]))
    keys = [*CONCENTRATIONS, "count", "viability", "viability_low", "viability_high"]
    assert [parts[key] for key in keys] == pytest.approx([whole[key] for key in keys])


@given(fields)
def test_an_interval_holds_its_value_and_narrows_as_more_is_counted(counted):
    once, twice = pooled(members(counted)), pooled(members(counted * 2))
    for key in ("cells_per_ml", "live_cells_per_ml", *(["viability"] if once["count"] else [])):
        assert (
            0 <= once[f"{key}_low"] <= twice[f"{key}_low"] <= once[key] <= twice[f"{key}_high"] <= once[f"{key}_high"]
        )


@given(st.floats(0.1, 80), st.integers(1, 40), st.floats(0.001, 0.999))
def test_the_intervals_hold_the_truth_at_least_95_times_in_100(mean, trials, share):
    counts = [n for n, (low, high) in enumerate(POISSON_INTERVALS) if low <= mean <= high]
    intervals = [binomial_interval(n, trials) for n in range(trials + 1)]
    hits = [n for n, (low, high) in enumerate(intervals) if low <= share <= high]
    assert poisson.pmf(counts, mean).sum() >= 0.95
    assert binom.pmf(hits, trials, share).sum() >= 0.95
