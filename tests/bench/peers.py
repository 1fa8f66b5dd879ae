"""Other guards' Claude Code hooks, installed from their registries into a scratch folder."""

import shlex
import shutil
import subprocess
import sys

# sh-guard is a library, so this is the least hook that it needs.
SH_GUARD_HOOK = """import json, sys, sh_guard
sys.exit(2 * (sh_guard.classify(json.load(sys.stdin)["tool_input"]["command"])["level"] == "critical"))"""


def run(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def sh_guard(folder):
    python = folder / "sh-guard/bin/python"
    if not python.exists():
        run(shutil.which("python3.12") or "python3.12", "-m", "venv", folder / "sh-guard")
    run(python, "-m", "pip", "install", "--quiet", "sh-guard")
    return [str(python), "-c", SH_GUARD_HOOK]


def cc_safety_net(folder):
    run("npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, "cc-safety-net")
    return [shutil.which("node"), str(folder / "node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"]


def install_peers(folder):
    """Each peer's command; one that cannot be installed is named and left out."""
    peers = {}
    for name, install in (("sh-guard", sh_guard), ("cc-safety-net", cc_safety_net)):
        try:
            peers[name] = shlex.join(install(folder))
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"{name} is left out: {error}", file=sys.stderr)
    return peers
