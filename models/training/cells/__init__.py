"""The recipe of hemocytometer-net."""
