"""Ask a language model about undecided pairs. Nothing here runs unless a user asks for it."""
