"""The web app and the HTTP API. They need the extra `server`."""
