"""Stand between a user's own code and the services that it calls, and keep the books."""
