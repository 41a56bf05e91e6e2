"""From a structural model to data: real rows, or only their cross-products."""
