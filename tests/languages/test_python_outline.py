import pytest

from shellguard.languages.python_outline import outline
from tests.languages.reading import found

PADDING = "".join(f"def idle{n}(a):\n    return a + {n}\nvalue{n} = [\n    {n},\n]\n" for n in range(150))


@pytest.mark.parametrize(
    "code",
    [
        "ROOT = '/srv'\nOUT = ROOT + '/a'\nshutil.rmtree(OUT)",
        "def wipe():\n    shutil.rmtree(OUT)\nOUT = '/srv/a'\nwipe()",
        "def a(): b()\ndef b(\n    x=1,\n):\n    c()\ndef c(): shutil.rmtree('/srv/a')\nresult = a()",
        "from shutil import (\n    rmtree as wipe,\n)\ndef a():\n    wipe('/srv/a')\na()",
        "import shutil as s\nclass A:\n    def a(self):\n\n# note\n        s.rmtree('/srv/a')\nA().a()",
        "def a():\n    '''Text.\ndef in(\n'''\n    for x in y: b()\ndef b(): shutil.rmtree('/srv/a')\na()",
        "def a():\n    return f'{b()}'\ndef b(): shutil.rmtree('/srv/a')\na()",
        "def a():\n    x = [\n1]\n    shutil.rmtree('/srv/a')\na()",
        "top = '/srv'\nout = os.path.join(\ntop,\n'a')\nshutil.rmtree(out)",
        "def a(): shutil.rmtree('/')\ndef b():\n    'Unlike a.'  # a\nb(); shutil.rmtree('/srv/a')",
    ],
)
def test_a_long_program_is_read_as_a_short_one_is(code):
    assert found("python", PADDING + code) == found("python", code) == ["rm -r -- /srv/a"]


def test_what_cannot_matter_is_left_out_and_no_line_moves():
    code = "a = 1\nb = 2\ndef f(x):\n    return g(x) + 1\ndef g():\n    wipe(b)\n"
    assert outline(code, lambda names: "wipe" in names) == "\nb = 2\ndef f():[g]\n\ndef g():\n    wipe(b)\n"
