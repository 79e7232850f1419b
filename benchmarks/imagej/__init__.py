"""Debian's ImageJ as a peer: threshold, watershed and Analyze Particles."""
