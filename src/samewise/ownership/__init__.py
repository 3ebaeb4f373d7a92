"""Who owns and controls a company, from the holdings between entities."""
