import os
import subprocess
import sys


def test_the_hub_s_client_reports_nothing_whichever_part_of_the_library_loads_it():
    script = (
        "import voxtrail_analytics, huggingface_hub.constants as hub;"
        "assert hub.HF_HUB_DISABLE_TELEMETRY"
    )
    env = {k: v for k, v in os.environ.items() if "TELEMETRY" not in k and k != "DO_NOT_TRACK"}
    subprocess.run([sys.executable, "-c", script], env=env, check=True)
