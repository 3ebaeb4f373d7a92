"""Find companies that closed and came back. The results are leads, and merge nothing."""
