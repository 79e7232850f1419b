"""Tubules and their epithelium on real sections."""

import cv2

from benchmarks.bench import Bench, images_note
from benchmarks.figures import SCORE, SHARE, Figure, Table
from benchmarks.scores import f1_figure


def measure(bench: Bench) -> list[Table]:
    figures = []
    for name, iou, f1 in (("testis-mink-epithelium", 0.87, 0.80), ("testis-bear-epithelium", 0.85, None)):
        evaluation = bench.evaluation(name)
        epithelium = evaluation.parts["epithelium"]["iou"]
        figures += [
            Figure(f"{name}, epithelium IoU", epithelium, SCORE, at_least=iou, note=images_note(evaluation)),
            f1_figure(f"{name}, tubules", evaluation, f1),
        ]
    return [Table("Tubules on real images (val)", [*figures, _section(bench, "testis-css-section")])]


def _section(bench: Bench, name: str) -> Figure:
    (image,) = bench.images(name)
    labelled = cv2.imread(image.dataset / "masks" / f"{image.path.stem}.png", cv2.IMREAD_UNCHANGED) > 0
    found = bench.analyser(name).analyse_file(image.path)[0].findings.id_mask > 0
    accuracy = float((found == labelled)[len(labelled) // 2 :].mean())
    return Figure(f"{name}, pixel accuracy", accuracy, SHARE, at_least=0.94, note="the lower half, not trained on")
