"""Studies: frozen settings in, a tidy table of estimates and its summary out."""
