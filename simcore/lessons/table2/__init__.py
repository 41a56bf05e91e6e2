"""The Table 2 fallacy."""
