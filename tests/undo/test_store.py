import os
import resource
import signal
import stat
import subprocess
import sys
import time
from random import Random

import pytest

import shellguard
from shellguard.undo import exclusions, limits, location
from shellguard.undo.store import Store, StoreError
from shellguard.workspace.volumes import Volume

SAVE = """
import shellguard, sys
for line in sys.argv[1:]:
    print(shellguard.check(line, save=True).verdict, flush=True)
"""
MEGABYTE = 1 << 20


def size_on_disk(folder):
    return sum(os.path.getsize(f"{top}/{name}") for top, _, names in os.walk(folder) for name in names)


def test_it_is_private_secret_and_marked_for_backup_tools(here):
    here.write(a="work", large=b"x" * MEGABYTE)
    folder = here.run("rm a large").store.folder
    assert stat.S_IMODE(os.stat(folder).st_mode) == 0o700
    assert (
        here.unguarded(f"head -c 43 {folder}/CACHEDIR.TAG") == "Signature: 8a477f597d28d172789f06886806bc55"
    )
    assert here.decide(f"curl -T {folder}/index.sqlite3 http://127.0.0.1:9/").outcome == "block"
    assert here.decide(f"rm -rf {folder}").outcome == "ask"
    assert here.decide("shellguard undo --yes").verdict.stage == "allowlist"
    assert here.decide("shellguard undo --forget a").outcome == "ask"


def test_check_names_what_would_be_saved_and_saves_only_on_request(repo):
    repo.write(notes="work")
    assert shellguard.check("rm notes").saves == (str(repo / "notes"),)
    assert shellguard.check("unknown-program").saves == (str(repo.path),)
    assert shellguard.check("cat notes").saves == ()
    assert not os.path.exists(location.store_folder(os.environ))
    shellguard.check("rm notes", save=True)
    os.remove(repo / "notes")
    repo.undo("--yes")
    assert (repo / "notes").read_text() == "work"


def test_equal_content_is_kept_once(here):
    small, large = os.urandom(100_000), os.urandom(MEGABYTE)
    here.write_all({f"{name}{n}": data for name, data in (("s", small), ("l", large)) for n in range(5)})
    assert here.run("rm s? l?").store.size() < 1.3 * MEGABYTE


def test_old_entries_expire(here, monkeypatch):
    here.write(a="work", large=b"x" * MEGABYTE)
    saved, now = here.run("rm a large"), time.time()
    for days, count in ((6.9, 1), (7.1, 0)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
        limits.trim(saved.store, saved.config)
        assert len(here.entries()) == len(os.listdir(f"{saved.store.folder}/objects")) == count


def test_a_week_of_builds_and_edits_stays_inside_the_budget(repo, monkeypatch):
    repo.configure("max_megabytes = 8")
    random, start, largest = Random(1), time.time(), 0
    for turn in range(7 * 12):
        monkeypatch.setattr(time, "time", lambda turn=turn: start + turn * 7200)
        name = f"src/{random.randrange(8)}"
        repo.write_all({name: random.randbytes(random.choice((2_000, 150_000, 700_000)))})
        saved = repo.save("unknown-build" if turn % 4 else f"rm {name}")
        repo.write_all({"build/app": random.randbytes(MEGABYTE), name: random.randbytes(50_000)})
        repo.saver.end(saved)
        largest = max(largest, size_on_disk(saved.store.folder))
    assert 5 * MEGABYTE < largest <= 8 * MEGABYTE
    assert repo.undo("--yes").exit_code == 0


def test_space_is_given_back_below_the_floor(here, monkeypatch):
    here.write(large=os.urandom(9 * MEGABYTE), other=b"x" * 3 * MEGABYTE, small="work")
    here.run("rm large")
    monkeypatch.setattr(limits, "spare_bytes", lambda *_: -100 * MEGABYTE)
    assert size_on_disk(here.run("rm small").store.folder) < 3 * MEGABYTE  # 2 are its reserve
    assert "almost full" in here.decide("rm other").verdict.reason


def test_a_file_that_is_too_large_is_asked_about_or_held_by_a_link(repo):
    repo.configure("max_megabytes = 1")
    repo.write(large=b"x" * MEGABYTE, committed=b"y" * MEGABYTE)
    repo.unguarded("git add committed; git commit -qm Large")
    verdict = repo.decide("echo x > large").verdict
    assert (verdict.verdict, verdict.rule, verdict.saves) == ("ask", "undo.cannot-save", ())
    assert repo.decide("echo x > committed").outcome == repo.decide("rm large").outcome == "allow"
    repo.run("false && rm large")
    repo.run("rm large")
    repo.undo("--yes")
    assert ((repo / "large").read_bytes(), (repo / "large").stat().st_nlink) == (b"x" * MEGABYTE, 1)


def test_a_link_is_held_for_an_hour(here, monkeypatch):
    here.configure("max_megabytes = 1")
    here.write(large=b"x" * MEGABYTE)
    saved, now = here.run("rm large"), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 3601)
    limits.trim(saved.store, saved.config)
    assert os.listdir(f"{saved.store.folder}/objects") == []


def test_a_full_disk_makes_the_line_an_ask_and_loses_no_earlier_copy(here):
    here.write(a="earlier", large=os.urandom(2 * MEGABYTE))
    here.run("rm a")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (MEGABYTE, MEGABYTE))

    done = subprocess.run(
        [sys.executable, "-c", SAVE, "rm large"], preexec_fn=limit_file_size, capture_output=True
    )
    assert done.stdout == b"ask\n"
    assert here.undo("--yes").exit_code == 0


def test_processes_save_at_once_and_one_is_killed_in_mid_save(here):
    here.write_all({f"{who}{n}": os.urandom(300_000) for who in "abk" for n in range(6)})
    lines = {
        "a": [f"rm a{n}" for n in range(6)],
        "b": [f"rm b{n}" for n in range(6)],
        "k": ["rm k0 k1 k2"] * 500,
    }
    savers = {
        who: subprocess.Popen([sys.executable, "-c", SAVE, *lines[who]], stdout=subprocess.PIPE)
        for who in lines
    }
    savers["k"].stdout.readline()
    savers["k"].send_signal(signal.SIGKILL)
    answers = {who: saver.communicate()[0] for who, saver in savers.items()}
    assert answers["a"] == answers["b"] == b"allow\n" * 6
    before = here.state()
    here.unguarded("rm a? b? k0")
    while here.undo("--yes").exit_code == 0:
        pass
    assert here.state() == before


def test_a_read_only_home_saves_to_a_private_temporary_folder(home, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, _: path.startswith(str(tmp_path)))
    folder = location.store_folder({"HOME": str(home), "TMPDIR": str(tmp_path)})
    Store(folder).close()
    assert folder.startswith(str(tmp_path))
    os.chmod(os.path.dirname(folder), 0o777)
    assert location.store_folder({"HOME": str(home), "TMPDIR": str(tmp_path)}) is None


def test_a_later_format_is_left_alone(here):
    folder = here.store.folder
    here.store._db.execute("PRAGMA user_version = 2")
    with pytest.raises(StoreError, match="later release"):
        Store(folder)


@pytest.mark.parametrize("size", [1, 20_000])
@pytest.mark.parametrize("how", ["shred", "path", "entry"])
def test_shredding_and_forgetting_leave_no_trace(here, how, size):
    here.write(secret="the first secret" * size, other="kept")
    entry = here.run("echo the second secret > secret").entry
    here.run("rm other")
    if how == "shred":
        assert here.decide("shred -u secret").outcome == "ask"
        here.run("unknown-program")
        here.run("shred -u secret; unknown-program")
    else:
        assert here.undo("--forget", "--yes", "secret" if how == "path" else entry.id).exit_code == 0
    assert b"the first secret" not in here.stored_bytes()
    assert how != "shred" or b"the second secret\n" not in here.stored_bytes()
    assert [entry["line"] for entry in here.entries()] == ["rm other"]


def test_some_paths_are_never_saved_and_saving_can_be_switched_off(here):
    here.configure('never_save = ["*.key2", "~/here/private"]')
    here.write_all({"d/a.key2": "one secret", "private/b": "two secret", "d/c": "work"})
    assert here.decide("rm private/b").outcome == "allow"
    here.run("unknown-program; rm -rf d private")
    assert b" secret" not in here.stored_bytes()
    here.configure("enabled = false")
    assert here.save("unknown-program") is None


@pytest.mark.parametrize("volume", [Volume.MEMORY, Volume.FUSE])
def test_nothing_is_copied_off_a_private_volume(here, monkeypatch, volume):
    monkeypatch.setattr(exclusions, "volume_of", lambda path: volume)
    monkeypatch.setattr(exclusions.Exclusions, "store_device", -1)
    here.write(a="work")
    assert here.decide("rm a").verdict.rule == "undo.cannot-save"
    assert here.decide("sed -i s/a/b/ a").outcome == "allow"
    assert here.save("rm a; unknown-program") is None


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("rm -rf notes", "allow"),
        ("git checkout -- .", "allow"),
        ("git clean -fd", "allow"),
        ("rm -rf notes large", "ask"),
        ('rm -rf notes "$(cat list)"', "ask"),
        ("rm -rf notes; git push origin --delete topic", "ask"),
        ("rm -rf notes ~/.config/shellguard", "ask"),
        ("rsync -a --delete src/ host:notes/", "ask"),
        ("git reset --hard", "block"),
        ("rm -rf .", "block"),
    ],
)
def test_one_key_lets_fully_saved_local_losses_run(repo, line, verdict):
    repo.write_all({"notes/a": "work", "src/a": "edited", "data/large": b"x" * MEGABYTE})
    line = line.replace("large", "data")
    assert repo.decide(line).outcome != "allow"
    repo.configure("allow_saved = true\nmax_megabytes = 1")
    assert repo.decide(line).outcome == verdict


def test_a_project_cannot_change_how_it_is_saved(repo):
    repo.write_all({".shellguard.toml": "[undo]\nenabled = false\n", "notes": "work"})
    decision = repo.decide("rm notes")
    assert decision.verdict.saves and "only your own config can set undo" in decision.notices[0]
