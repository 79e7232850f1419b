"""The names of formats and tables, apart so that the command line can list them and still start quickly."""

from typing import Literal

Format = Literal["csv", "xlsx", "report", "overlays", "masks", "geojson", "rois", "dataset"]
TableName = Literal["samples", "fields", "objects"]
