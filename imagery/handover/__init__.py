"""What leaves Eaves after a review: the file of changes, and the sheets for site visits."""
