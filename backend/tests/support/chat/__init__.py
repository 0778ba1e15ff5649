"""Stand-ins for the chat services. Each keeps in `breaches` what its vendor's documentation forbids."""
