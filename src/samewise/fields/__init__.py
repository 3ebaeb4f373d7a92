"""One module per kind of value: how to recognise, clean, key and compare it."""
