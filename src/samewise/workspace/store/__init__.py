"""The database itself: its tables, transactions and migrations."""
