"""Double robustness."""
