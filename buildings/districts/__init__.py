"""Districts, the summary of a layer, and the estimate of its residents."""
