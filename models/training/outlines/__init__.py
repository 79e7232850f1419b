"""The recipe of the outlining networks: sperm-net, nuclei-net, hep2-net and chromatin-net."""
