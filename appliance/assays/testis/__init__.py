"""Mouse testis sections: tubules, their germ cells and their stages."""
