"""Who owns, directs or works for whom, as sources state it."""
