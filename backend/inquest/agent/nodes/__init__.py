"""The steps of the graph. Each asks the reasoner for choices and carries them out."""
