"""Works out a repository's services, and what their tests need, by reading its files. None of its code runs."""
