"""From a recording to words and features.

`audio` decodes files, `analyzer` runs the models, `analysis` holds what goes in and comes out,
and `voice` speaks. Of these only `analyzer` imports torch.
"""

import os

# ONNX Runtime, here and in Piper, would otherwise report its use to Microsoft. It reads this once,
# when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
