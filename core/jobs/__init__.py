"""Jobs. `queue` starts and stops them. In a `cluster`, a `supervisor` watches each one's `child`
process, and tells the browsers through `live`. `upkeep` mends what a crash leaves behind."""
