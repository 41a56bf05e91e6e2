"""What every layer builds on: settings and their rules, batched linear algebra, and tables as text."""
