"""A stand-in for a sandbox's image: a mount namespace in which /etc, /usr and /var are throwaway copies."""

import os
import subprocess
from contextlib import contextmanager

import pytest

from tests.e2e.world import SHELLGUARD

_MOUNT = """
set -e
mount -t tmpfs none "$1"
for name in etc usr var $([ -L /bin ] || echo bin); do
  mkdir "$1/$name" "$1/$name-work"
  mount -t overlay none -o "lowerdir=/$name,upperdir=$1/$name,workdir=$1/$name-work" "/$name"
done
echo mounted
exec cat
"""


class Image:
    def __init__(self, world, holder):
        self.world = world
        self.entering = ["nsenter", "--target", str(holder.pid), "--mount", f"--wd={world.folder}"]

    def run(self, command, text=None, **options):
        return self.world.run([*self.entering, *command], text, **options)

    def spawn(self, command, **variables):
        return self.world.spawn([*self.entering, *command], **variables)

    def shellguard(self, *arguments):
        result = self.run([*SHELLGUARD, *arguments])
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout


@contextmanager
def throwaway_image(world, scratch):
    """Start the daemon first, or it would hold the namespace open."""
    if os.geteuid() != 0 or not os.path.exists("/proc/self/ns/mnt"):
        pytest.skip("a mount namespace needs root on Linux")
    if "TEST_BASH" in os.environ:
        pytest.skip("only the system's own bash reads the system's start-up files")
    command = ["unshare", "--mount", "--propagation", "private", "sh", "-c", _MOUNT, "sh", str(scratch)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        if holder.stdout.readline() != "mounted\n":
            pytest.skip("this machine allows no overlay mounts")
        assert os.readlink(f"/proc/{holder.pid}/ns/mnt") != os.readlink("/proc/self/ns/mnt")
        yield Image(world, holder)
