"""The Table 2 study by Stan's HMC. It runs as a job, so it has a page of its own in place of a live screen."""
