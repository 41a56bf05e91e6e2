"""Long runs as durable jobs, in one queue and one file. Each kind of job is a `Request` in a lesson's folder."""
