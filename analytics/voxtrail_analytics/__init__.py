"""Scoring, speech analysis and longitudinal models, as a plain library."""

import os

# ONNX Runtime would otherwise report its use to Microsoft, and the hub's client its downloads to
# Hugging Face. Each reads this once, when it is imported. Piper, a child process, inherits it.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
