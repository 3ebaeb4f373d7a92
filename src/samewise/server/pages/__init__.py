"""The web app: one module for each page."""
