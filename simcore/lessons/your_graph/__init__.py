"""A verdict on every row of any graph's regression."""
