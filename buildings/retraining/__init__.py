"""New versions of the use model, from what a city has recorded and corrected."""
