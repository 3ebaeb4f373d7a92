"""Turn a resolution into lasting entities, golden records, tasks and events."""
