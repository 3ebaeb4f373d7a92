"""Text as flat arrays, and the machinery for compiled loops over them."""
