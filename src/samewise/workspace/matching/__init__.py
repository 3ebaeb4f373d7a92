"""Look records up without storing them."""
