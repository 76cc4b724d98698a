"""Each format is a function that writes a dataset into a folder, a participant at a time."""
