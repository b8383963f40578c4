"""Tables that people bring, as CSV or JSON Lines."""
