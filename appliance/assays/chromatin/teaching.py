"""How taught classes meet this assay."""

from appliance.assays.teaching import Classing

CLASSING = Classing()
