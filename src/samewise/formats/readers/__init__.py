"""One reader per file format. Each gives frames of text."""
