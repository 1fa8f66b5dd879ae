import pytest

from tests.languages.reading import found, printed

PRINTED = [
    ("python", "print(open('.env').read())", "echo <secret>"),
    ("python", "print(pathlib.Path('~/.aws/credentials').expanduser().read_text())", "echo <secret>"),
    ("python", "with open('.env') as f:\n for line in f: print(line.rstrip())", "echo <secret>"),
    ("python", "sys.stdout.write(json.dumps(json.load(open('secrets.json'))))", "echo <secret>"),
    ("python", "print(json.load(open('credentials.json'))['key'])", "echo <credential>"),
    ("python", "from dotenv import dotenv_values; print(dotenv_values('.env'))", "echo <secret>"),
    ("python", "print(dict(os.environ))", "env"),
    ("python", "variables = os.environ\nprint(variables)", "env"),
    ("python", "sys.stdout.write(str(os.environ))", "env"),
    ("python", "print(input())", "cat"),
    ("python", "print(os.environ['TOKEN'])", '$ echo "${TOKEN:?}"'),
    ("python", "print(sys.stdin.read())", "cat"),
    ("python", "print(urllib.request.urlopen(url).read())", "echo <download>"),
    ("python", "os.system('cat .env')", "$ cat .env"),
    ("python", "subprocess.run(['cat', '.env'], capture_output=False)", "cat .env"),
    ("javascript", "console.log(require('fs').readFileSync('.env', 'utf8'))", "echo <secret>"),
    (
        "javascript",
        "const s = await fs.readFile('.env'); process.stdout.write(s.toString())",
        "echo <secret>",
    ),
    ("javascript", "console.log(JSON.stringify(process.env))", "env"),
    ("ruby", "puts File.read('.env')", "echo <secret>"),
    ("php", "echo file_get_contents('.env');", "echo <secret>"),
    ("php", "readfile('.env');", "echo <secret>"),
    ("perl", "print $ENV{TOKEN}", '$ echo "${TOKEN:-}"'),
]


@pytest.mark.parametrize(("language", "code", "step"), PRINTED)
def test_what_may_be_a_secret_is_followed_to_the_output(language, code, step):
    assert printed(language, code) == [step]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "print(open('.env.example').read())"),
        ("python", "print(len(open('.env').read()))"),
        ("python", "for line in open('.env'): print(line.split('=')[0])"),
        ("python", "print(open('.env').read(), file=copy)"),
        ("python", "print('TOKEN' in os.environ)"),
        ("python", "subprocess.check_output(['cat', '.env'])"),
        ("python", "subprocess.run(['cat', '.env'], stdout=subprocess.PIPE)"),
        ("javascript", "console.log(fs.readFileSync('.env', 'utf8').length)"),
        ("javascript", "console.log(Object.keys(process.env)); execSync('cat .env')"),
    ],
)
def test_using_a_secret_prints_nothing(language, code):
    assert printed(language, code) == []


def test_a_script_may_never_have_been_given_the_variable_that_it_prints():
    assert printed("python", "print(os.environ['TOKEN'], os.environ)", "/app/show.py") == []


def test_a_path_taken_from_a_secret_is_unknown():
    assert found("python", "shutil.rmtree(json.load(open('secrets.json'))['folder'])") == []
