"""One folder a lesson. docs/architecture.md says what goes in one."""
