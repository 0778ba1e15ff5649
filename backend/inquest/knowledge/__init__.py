"""Search over documents and code, and the memory of past incidents."""
