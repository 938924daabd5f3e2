"""What staff correct, and the queue of buildings worth their look."""
