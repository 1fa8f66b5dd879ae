import pytest

from shellguard import marks
from shellguard.languages import read_code
from tests.languages.reading import found


@pytest.mark.parametrize(
    ("expression", "path"),
    [
        ("'/srv/data'", "/srv/data"),
        ("path='data'", "data"),
        ("os.path.expanduser('~/notes')", "/home/sam/notes"),
        ("Path.home() / 'a' / 'b'", "/home/sam/a/b"),
        ("Path('~').expanduser().parent", "/home"),
        ("os.path.join(base, '/etc')", "/etc"),
        ("f'{base}/old'", "/srv/old"),
        ("'%s/old' % base", "/srv/old"),
        ("'{}/old'.format(base)", "/srv/old"),
        ("os.environ['HOME']", "/home/sam"),
        ("sys.argv[1]", "given"),
        ("os.path.expandvars('$HOME/a')", "/home/sam/a"),
        ("os.getcwd()", "."),
        ("tempfile.mkdtemp()", "/tmp/tmpXXXXXX"),
    ],
)
def test_a_deleted_tree_resolves(expression, path):
    code = f"from pathlib import Path\nbase = '/srv'\nshutil.rmtree({expression})"
    assert found("python", code, "given") == [f"rm -r -- {path}"]


@pytest.mark.parametrize(
    ("code", "steps"),
    [
        ("import shutil as s; s.rmtree('a')", ["rm -r -- a"]),
        ("from shutil import rmtree as wipe; wipe('a')", ["rm -r -- a"]),
        ("from os import *; system('ls')", ["$ ls"]),
        ("__import__('os').system('ls')", ["$ ls"]),
        ("os.remove('.env'); pathlib.Path('a').unlink()", ["rm -- .env", "rm -- a"]),
        ("for d in ['a', 'b']: shutil.rmtree(d)", ["rm -r -- a", "rm -r -- b"]),
        ("[shutil.rmtree(d) for d in glob.glob('/srv/*')]", ["rm -r -- /srv/*"]),
        ("[shutil.rmtree(d.path) for d in sorted(os.scandir('/srv'))]", ["rm -r -- /srv/*"]),
        (
            "import pathlib\n[shutil.rmtree(d) for d in pathlib.Path('/srv').rglob('a*')]",
            ["rm -r -- /srv/**/a*"],
        ),
        ("[shutil.rmtree(os.path.dirname(f)) for f in glob.glob('/srv/*/a')]", ["rm -r -- /srv/*"]),
        ("def wipe(): shutil.rmtree(ROOT)\nROOT = '/srv'\nwipe()", ["rm -r -- /srv"]),
        ("os.chdir('/srv'); shutil.rmtree('a')", ["rm -r -- /srv/a"]),
        ("shutil.rmtree(os.getenv('OUT', 'dist') + '/a b')", ["$ rm -r -- \"${OUT:-dist}\"'/a b'"]),
        ("shutil.rmtree(os.environ['OUT'])", ['$ rm -r -- "${OUT:?}"']),
        ("subprocess.run(['git', 'reset', '--hard', ref])", ["git reset --hard <unknown>"]),
        ("subprocess.run('git clean -fd'.split())", ["git clean -fd"]),
        ("subprocess.run('ls | wc', shell=True, cwd='/srv')", ["$ cd -- /srv || exit; ls | wc"]),
        ("exec('import os; os.system(\"ls\")')", ["$ ls"]),
        ("exec(base64.b64decode('b3Muc3lzdGVtKCdscycp'))", ["$ ls"]),
        ("exec(sys.stdin.read())", ["python:runs-stdin"]),
        ("from urllib.request import urlopen\nexec(urlopen(u).read().decode())", ["eval <download>"]),
        ("with urllib.request.urlopen(u) as r: code = r.read()\nexec(code)", ["eval <download>"]),
        ("import psycopg\ncursor.execute('DROP TABLE users')", ["sql:drop table"]),
        ("any(shutil.rmtree(d) for d in ['a'])", ["rm -r -- a"]),
        ("{d: shutil.rmtree(d) for d in ['a']}", ["rm -r -- a"]),
        ("__import__('os').remove('a')", ["rm -- a"]),
        ("import sys, os as o; o.remove('a')", ["rm -- a"]),
        ("pathlib.Path('a').rename(os.path.join('b', 'c'))", ["mv -- a b/c"]),
        ("requests.put('u', data=sys.stdin.read())", ["curl --data-binary @- -- u"]),
        ("d, n = 'a', 1; shutil.rmtree(d)", ["rm -r -- a"]),
        ("if d := 'a': shutil.rmtree(d)", ["rm -r -- a"]),
        ("rest = ['-r', 'a']; subprocess.run(['rm', *rest])", ["rm -r a"]),
        ("os.execvp('rm', ['name', '-r', 'a'])", ["rm -r a"]),
        ("asyncio.create_subprocess_shell('ls')", ["$ ls"]),
        ("shutil.copy('a', dst='b'); os.rename('b', 'c')", ["cp -- a b", "mv -- b c"]),
        ("os.truncate('a', 0)", ["truncate --size=0 -- a"]),
        ("io.open(file='.env', mode='w'); pathlib.Path('.env').open(mode='w')", ["tee -- .env"] * 2),
        ("os.system('ls'", ["python:unread"]),
    ],
)
def test_calls_are_found(code, steps):
    assert found("python", code) == steps


@pytest.mark.parametrize(
    "code",
    [
        "print('shutil.rmtree(\"/\")')  # os.system('ls')",
        "subprocess.run(command)",
        "class Upload:\n def run(self): os.system('twine upload a')",
        "shutil.rmtree(base + '/')",
        "shutil.rmtree('')",
        "path = '/'\ndef wipe(path): shutil.rmtree(path)\nwipe(a)",
        "path = '/'\npath = choose()\nshutil.rmtree(path)",
        "path = '/'\npath, other = pair\nshutil.rmtree(path)",
        "d = ''\ndef start():\n global d\n d = make()\ndef end(): shutil.rmtree(d + '/usr')\nstart(); end()",
        "for d in glob.glob('*'):\n if old(d): shutil.rmtree(d)",
        "os.chdir(somewhere); shutil.rmtree('src')",
        "print(platform.system()); ast.literal_eval(sys.stdin.read())",
        "import sqlite3\ncursor.execute('DROP TABLE scratch')",
    ],
)
def test_data_and_unresolved_targets_raise_nothing(code):
    assert found("python", code) == []


@pytest.mark.parametrize("test", ["sys.argv[-1] == 'publish'", "'publish' in sys.argv"])
def test_the_arguments_choose_a_branch(test):
    code = f"if {test}: os.system('upload')\nelse: os.system('build')"
    assert found("python", code, "publish") == ["$ upload"]
    assert found("python", code, "check") == ["$ build"]
    assert found("python", code, marks.UNKNOWN) == ["$ upload", "$ build"]


def test_a_step_names_its_line():
    [step] = read_code("python", "\ufeffimport os\r\n\r\nos.system('ls')\r\n", "/home/sam")
    assert step.line == 3


@pytest.mark.parametrize(
    ("code", "steps"),
    [
        ("list(map(shutil.rmtree, ['/a', '/b']))", ["rm -r -- /a", "rm -r -- /b"]),
        ("pool.map(os.system, ['ls'])", ["$ ls"]),
        ("p = '/b'; [*map(lambda p: shutil.rmtree(p), ['/a'])]; os.remove(p)", ["rm -r -- /a", "rm -- /b"]),
        ("pool.submit(shutil.rmtree, '/a', ignore_errors=True)", ["rm -r -- /a"]),
        ("atexit.register(os.remove, '.env')", ["rm -- .env"]),
        ("map(shutil.rmtree, folders); map(str, ['/a'])", []),
    ],
)
def test_a_function_that_is_handed_on_is_followed(code, steps):
    assert found("python", code) == steps


@pytest.mark.parametrize(
    ("code", "steps"),
    [
        ("open('notes.txt', 'w')", ["tee -- notes.txt"]),
        (
            "open('a', 'ab'); open('b', 'x'); open('c', 'r+'); open('d')",
            ["tee -a -- a", "touch -- b", "sed -i -e ; -- c"],
        ),
        ("p = Path('a'); p.write_text(p.read_text().replace('b', 'c'))", ["sed -i -e ; -- a"]),
        ("os.makedirs('a/b'); Path('c').mkdir(parents=True)", ["mkdir -p -- a/b", "mkdir -p -- c"]),
        ("Path('a').touch(); Path('a').rename('b')", ["touch -- a", "mv -- a b"]),
        ("sqlite3.connect('a.db').execute('update t set a = 1 where b')", ["sed -i -e ; -- a.db"]),
        ("sqlite3.connect('a.db').execute('delete from t')", ["truncate --size=0 -- a.db"]),
        ("sqlite3.connect('a.db').execute('select 1')", []),
        ("sqlite3.connect(':memory:').execute('delete from t')", []),
    ],
)
def test_every_change_to_a_known_file_is_reported(code, steps):
    assert found("python", f"from pathlib import Path\n{code}") == steps


@pytest.mark.parametrize("line", ["print 'old'", "try: a()\nexcept E, e:\n  pass", "a = new ?? syntax"])
def test_a_line_for_another_python_hides_nothing_else(line):
    assert found("python", f"{line}\nshutil.rmtree('a')") == ["python:unread", "rm -r -- a"]


def test_deleting_all_that_a_server_lists_is_deleting_every_row():
    loop = "for board in requests.get(url).json()['boards']:\n "
    assert found("python", loop + "requests.delete(url + board['id'])") == ["sql:delete all"]
    assert found("python", loop + "if board['test']: requests.delete(url + board['id'])") == []
