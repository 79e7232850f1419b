"""The recipe of sperm-heads, which gives a head its shape class."""
