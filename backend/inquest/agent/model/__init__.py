"""The model reasoner: what it is shown, what it may answer, and what code accepts of that."""
