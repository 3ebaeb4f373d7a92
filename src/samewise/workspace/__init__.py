"""A database that remembers records, entity ids, decisions and every change."""
