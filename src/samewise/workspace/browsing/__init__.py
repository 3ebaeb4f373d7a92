"""What the web app shows of an entity, of the log and of the whole, however large they are."""
