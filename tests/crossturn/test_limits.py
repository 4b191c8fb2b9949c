import subprocess
import sys

import pytest

from tests.support import ROOT

if sys.platform != "linux":
    pytest.skip("the caps are Linux's", allow_module_level=True)

from tests.limits import TRIALS


@pytest.mark.parametrize("name", TRIALS)
def test_a_limit_holds_within_a_cap_on_memory_and_time(name):
    command = [sys.executable, "-m", "tests.limits", name]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, timeout=300)
    assert done.returncode == 0, done.stderr
    assert TRIALS[name][1] in done.stdout
