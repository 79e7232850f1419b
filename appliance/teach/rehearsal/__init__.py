"""Changing models safely: keeping networks over an upgrade, and trying a method on reviewed fields first."""
