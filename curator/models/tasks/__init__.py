"""What a worker runs. A task takes a `Progress` and plain values, and returns plain values."""

import os

# The libraries read these as they are imported. Hub kernels are remote code.
os.environ["USE_HUB_KERNELS"] = "0"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
