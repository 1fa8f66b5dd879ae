import os

import pytest

from shellguard import marks
from shellguard.workspace import Workspace
from shellguard.workspace.workspace import MAX_TEXT_BYTES
from tests.conftest import git, write_files


def workspace_at(folder):
    return Workspace(str(folder), os.environ)


def test_the_project_is_the_work_tree_or_else_the_folder(project, home):
    (home / "plain").mkdir()
    (home / "link").symlink_to(project / "src")
    assert workspace_at(home / "link").project == str(project)
    git(home, "init", "-q")
    assert workspace_at(home / "plain").project == str(home / "plain")
    assert [workspace_at(folder).project for folder in (home, home.parent, "/", "/etc", "/tmp")] == [None] * 5


def test_only_regular_text_files_of_a_bounded_size_are_read(tmp_path):
    (tmp_path / "saved").write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n")
    (tmp_path / "binary").write_bytes(b"\x7fELF\0")
    (tmp_path / "large").write_bytes(b"x" * (MAX_TEXT_BYTES + 1))
    os.mkfifo(tmp_path / "fifo")
    workspace = workspace_at(tmp_path)
    assert workspace.read_text("saved") == "one\ntwo\n"
    assert {workspace.read_text(name) for name in ("binary", "large", "fifo", ".", "gone", "a\0b")} == {None}


def test_globs_match_as_in_a_shell(tmp_path):
    write_files(tmp_path, dict.fromkeys(["a/x.py", "b/x.py", "b/y.md", ".hidden/x.py", "[c]/x.py"], ""))
    workspace = workspace_at(tmp_path)
    assert workspace.matches(f"{marks.STAR}/x.py", 9) == [
        f"{tmp_path}/{name}/x.py" for name in ("[c]", "a", "b")
    ]
    assert workspace.matches(f"[c]/{marks.STAR}", 9) == [f"{tmp_path}/[c]/x.py"]
    assert workspace.matches(f"{marks.STAR}/x.py", 2) is None
    assert workspace.matches(f"{marks.UNKNOWN}/{marks.STAR}", 9) is None


@pytest.mark.parametrize(
    ("names", "is_secret"),
    [
        (".env .env.production prod.env tls.key server.pem /etc/shadow /proc/1/environ", True),
        ("/u/.ssh /u/.ssh/ /u/.ssh/deploy /u/.aws/credentials /u/.kube/config /u/.NETRC", True),
        (".env* .en? id_* *.pem /u/.ssh/* /etc/shad* /proc/*/environ", True),
        (".env.example id_rsa.pub /u/.ssh/known_hosts /u/.ssh/*.pub fullchain.pem /u/.aws/config", False),
        ("* .* *.py environment.yml src/keys.py /etc/passwd .ssh/../notes", False),
    ],
)
def test_secrets_are_known_by_name(names, is_secret):
    workspace = workspace_at("/srv/app")
    assert [
        name for name in names.split() if workspace.is_secret(marks.from_pattern(name)) != is_secret
    ] == []


def test_git_aliases_come_from_the_repository_and_the_user(project, home):
    git(project, "config", "alias.wipe", "reset --hard")
    git(project, "config", "--global", "alias.st", "status")
    workspace = workspace_at(project)
    assert workspace.git_alias(str(project), "Wipe") == "reset --hard"
    assert workspace.git_alias(str(home), "st") == "status"
    assert workspace.git_alias(str(home), "wipe") is None
