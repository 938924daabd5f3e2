"""How much of the machine a process may use."""

import os

# A container or `taskset` may allow fewer cores than the machine has.
CORES = len(os.sched_getaffinity(0))
