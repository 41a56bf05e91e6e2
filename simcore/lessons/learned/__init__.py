"""The lesson on learned models and cross-fitting."""
