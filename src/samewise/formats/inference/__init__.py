"""Work out what each column means, from its header and its values."""
