import subprocess
import sys


def test_random_actions_raise_nothing_and_leak_no_thread(pytestconfig):
    command = [sys.executable, "-m", "tests.gui.monkey", "--actions", "240", "--stay", "30"]
    result = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "0 exceptions, 0 leaked threads" in result.stdout
    (pages,) = [line.split() for line in result.stdout.splitlines() if line.startswith("Pages:")]
    assert {"grid", "editor", "map", "comparison"} <= set(pages)
