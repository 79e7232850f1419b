"""How taught classes meet this assay. Where it saw no dye, a classifier of live and dead has no say."""

from appliance.assays.teaching import Classing

CLASSING = Classing(kept=("debris", "cell"), usually="cell", foreign="debris")
