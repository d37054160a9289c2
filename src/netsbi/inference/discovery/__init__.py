"""`netsbi discover`: which of the library's mechanisms grew a network."""
