"""Small whole slides in each format. The scanners' are written from their published layouts."""

import struct
from functools import cache
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import tifffile

from appliance.simulation.testis import Section

UM_PER_PX = 0.5
TILE = 256


def halved(pixels, times=1):
    return cv2.resize(pixels, None, fx=0.5**times, fy=0.5**times, interpolation=cv2.INTER_AREA)


def jpeg(pixels, *options):
    return cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92, *options])[1].tobytes()


def write_ome(path, pixels, um_per_px=UM_PER_PX, *, planes=False, compression="jpeg", label=False):
    """With `planes`, each colour is a page of its own."""
    metadata = {"PhysicalSizeX": um_per_px, "PhysicalSizeY": um_per_px} if um_per_px else {}
    options = {"tile": (TILE, TILE), "compression": compression, "photometric": "minisblack" if planes else "rgb"}
    levels = [np.moveaxis(each, 2, 0) if planes else each for each in (pixels, halved(pixels), halved(pixels, 2))]
    with tifffile.TiffWriter(path, ome=True) as tiff:
        tiff.write(levels[0], subifds=2, metadata=metadata | {"axes": "CYX" if planes else "YXS"}, **options)
        for level in levels[1:]:
            tiff.write(level, subfiletype=1, **options)
        if label:
            tiff.write(pixels[:90, :120], metadata={"Name": "label", "PhysicalSizeX": 9, "PhysicalSizeY": 9})
    return path


def write_pyramid(path, pixels, um_per_px=UM_PER_PX):
    """The levels follow each other, and each has its colours apart."""
    options = {"tile": (TILE, TILE), "compression": "zlib", "photometric": "rgb", "planarconfig": "separate"}
    with tifffile.TiffWriter(path, bigtiff=True) as tiff:
        for times in range(3):
            scale = {"resolution": (1e4 / um_per_px / 2**times,) * 2, "resolutionunit": "CENTIMETER"}
            level = np.moveaxis(halved(pixels, times), 2, 0)
            tiff.write(level, subfiletype=int(times > 0), metadata=None, **scale, **options)
    return path


def write_svs(path, pixels, um_per_px=UM_PER_PX):
    description = "Aperio Image Library v12\r\nsimulated|AppMag = 20" + (f"|MPP = {um_per_px}" if um_per_px else "")
    tiled = {"tile": (TILE, TILE), "compression": "jpeg", "metadata": None}
    with tifffile.TiffWriter(path) as tiff:
        tiff.write(pixels, description=description, **tiled)
        tiff.write(halved(pixels, 3), description=description, metadata=None)
        tiff.write(halved(pixels, 2), description=description, **tiled)
        tiff.write(pixels[:90, :120], description="Aperio Image Library v12\nlabel 120x90", metadata=None)
    return path


def write_ndpi(path, pixels, um_per_px=UM_PER_PX):
    """One JPEG with restart marks. Offsets to pages have 64 bits, and a tag's upper 32 follow its table."""
    height, width = pixels.shape[:2]
    whole_colour = cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444
    strip = jpeg(pixels, cv2.IMWRITE_JPEG_RST_INTERVAL, 8, *whole_colour)
    strip += b"\0" * (len(strip) % 2)
    per_cm, page = 12 + len(strip), 20 + len(strip)
    longs = {256: width, 257: height, 273: 12, 278: height, 279: len(strip), 65420: 1}
    tags = {tag: (4, value) for tag, value in longs.items()} | {65424: (9, 0)}
    tags |= {tag: (3, value) for tag, value in {258: 8, 259: 7, 262: 6, 277: 3, 296: 3}.items()}
    tags |= {282: (5, per_cm), 283: (5, per_cm), 65421: (11, struct.unpack("<I", struct.pack("<f", 20))[0])}
    table = b"".join(struct.pack("<HHII", tag, kind, 1, value) for tag, (kind, value) in sorted(tags.items()))
    numbers = struct.pack("<IIH", round(1e4 / um_per_px), 1, len(tags))
    path.write_bytes(b"II*\0" + struct.pack("<Q", page) + strip + numbers + table + bytes(8 + 4 * len(tags)))
    return path


def mirax_files(name, pixels, um_per_px=UM_PER_PX, unscanned=()):
    """Each file's content by its path. `unscanned` are tiles, as (column, row), that the slide does not hold."""
    down, across = (-(-side // TILE) for side in pixels.shape[:2])
    padded = np.full((down * TILE, across * TILE, 3), 255, np.uint8)
    padded[: pixels.shape[0], : pixels.shape[1]] = pixels
    data, entries = b"", []
    for row, column in product(range(down), range(across)):
        if (column, row) not in unscanned:
            tile = jpeg(padded[row * TILE :, column * TILE :][:TILE, :TILE])
            entries += [row * across + column, len(data), len(tile), 0]
            data += tile
    head = b"01.02" + b"0" * 32
    at = len(head)
    numbers = [at + 8, at + 8, at + 12, 0, at + 20, len(entries) // 4, 0, *entries]
    contents = f"""\ufeff[GENERAL]
SLIDE_VERSION=01.03
SLIDE_ID={"0" * 32}
IMAGENUMBER_X={across}
IMAGENUMBER_Y={down}
OBJECTIVE_MAGNIFICATION=20
CameraImageDivisionsPerSide=1
[HIERARCHICAL]
INDEXFILE=Index.dat
HIER_COUNT=1
NONHIER_COUNT=0
HIER_0_NAME=Slide zoom level
HIER_0_COUNT=1
HIER_0_VAL_0_SECTION=LEVEL_0
[DATAFILE]
FILE_COUNT=1
FILE_0=Data0000.dat
[LEVEL_0]
IMAGE_CONCAT_FACTOR=0
OVERLAP_X=0
OVERLAP_Y=0
MICROMETER_PER_PIXEL_X={um_per_px}
MICROMETER_PER_PIXEL_Y={um_per_px}
IMAGE_FILL_COLOR_BGR=16777215
DIGITIZER_WIDTH={TILE}
DIGITIZER_HEIGHT={TILE}
IMAGE_FORMAT=JPEG
"""
    return {
        f"{name}.mrxs": jpeg(halved(pixels, 3)),
        f"{name}/Slidedat.ini": contents.encode(),
        f"{name}/Index.dat": head + struct.pack(f"<{len(numbers)}i", *numbers),
        f"{name}/Data0000.dat": data,
    }


def write_files(folder: Path, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write_mrxs(path, pixels, um_per_px=UM_PER_PX, unscanned=()):
    write_files(path.parent, mirax_files(path.stem, pixels, um_per_px, unscanned))
    return path


@cache
def two_sections():
    """The pixels of three tubules beside two, and each tubule's centre, diameter and section."""
    first = Section(3, UM_PER_PX, seed=3, oblique=0)
    sections = [first, Section(2, UM_PER_PX, seed=4, oblique=0, look=first.look)]
    pictures = [each.region(0, 0, each.width, each.height) for each in sections]
    pixels = np.empty((max(each.height for each in sections), sum(each.width for each in sections), 3), np.uint8)
    pixels[:] = first.look.white
    tubules, left = [], 0
    for number, (section, picture) in enumerate(zip(sections, pictures, strict=True), 1):
        pixels[: section.height, left : left + section.width] = picture
        areas = np.bincount(section.truth(0, 0, section.width, section.height)[0].ravel())[1:]
        for each, area in zip(section.tubules, areas, strict=True):
            tubules.append(((left + each.centre[0], each.centre[1]), 2 * np.sqrt(area / np.pi), number))
        left += section.width
    return pixels, tubules
