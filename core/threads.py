"""How much of the machine a process may use."""

import os
from pathlib import Path

# A container or `taskset` may allow fewer cores than the machine has.
CORES = len(os.sched_getaffinity(0))
# NVIDIA's driver makes this file. Asking torch would take seconds.
HAS_GPU = Path("/dev/nvidiactl").exists()
