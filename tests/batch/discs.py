"""The rig's assay under a name of its own, so that other processes can load it and it can be taught."""

from dataclasses import replace

from tests.daemon.rig import disc_analyser

DISCS = replace(disc_analyser().assay, name="discs")
