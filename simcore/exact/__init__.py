"""The exact study: real rows, fitted by Stan in background processes and stored fit by fit."""
