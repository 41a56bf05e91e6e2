"""Causal graphs with their equations, and what follows from the arrows alone."""
