"""Take in files: work out which records are new, changed or gone, and store them."""
