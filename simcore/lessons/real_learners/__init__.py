"""scikit-learn's learners on Kang and Schafer's design. It runs as a job, so it has a page of its own."""
