"""What a class remembers between gradings."""
