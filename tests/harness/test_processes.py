import os
import signal

import psutil

from emulators.harness import processes


def test_the_variables_of_a_process_that_is_still_loading_its_program_are_read():
    """Read at once, they are empty about one time in ten."""
    for _ in range(500):
        child = os.posix_spawnp("sleep", ["sleep", "60"], {"MARK": "a"})
        try:
            assert processes._environment(psutil.Process(child)) == {"MARK": "a"}
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
