"""Jobs. `queue` starts and stops them. In a `cluster`, a `supervisor` watches each one's `child`
process, and tells the browsers through `live`. `outcomes` stores what comes of a run, which may be
to split the job into chunks. `upkeep` mends what a crash leaves behind, and `gpus` says who serves
the `gpu` queue."""
