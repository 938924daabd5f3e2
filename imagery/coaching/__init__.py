"""Training a detector for one city: its training set, the methods, and the final exam."""
