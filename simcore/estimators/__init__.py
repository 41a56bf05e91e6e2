"""Estimators as array functions, batched over replicates."""
