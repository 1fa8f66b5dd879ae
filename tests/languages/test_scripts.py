import pytest

from shellguard.languages import read_code
from tests.languages.reading import found

CALLS = {
    "javascript": [
        ("require('fs').rmSync('/srv', {recursive: true, force: true})", "rm -r -- /srv"),
        ("fs.rmSync('a.txt', {recursive: false})", "rm -- a.txt"),
        (
            "const d = path.join(os.homedir(), 'a')\nawait fs.promises.rm(d, {recursive: true})",
            "rm -r -- /home/sam/a",
        ),
        ("rimraf(`${process.env.HOME}/a`)", "rm -r -- /home/sam/a"),
        ("rimraf(require('node:os').homedir() + '/a')", "rm -r -- /home/sam/a"),
        ("rimraf.sync(process.argv[1])", "rm -r -- given"),
        ("require('child_process').exec('git clean -fd', done)", "$ git clean -fd"),
        ("s.replace(/'/g, ''); execSync(\"ls\", {cwd: '/srv'})", "$ cd -- /srv || exit; ls"),
        ("spawnSync('rm', ['-rf', 'a'])", "rm -rf a"),
        ("fs.copyFileSync('a', '.env')", "cp -- a .env"),
        ("fs.writeFileSync('.env', '')", "tee -- .env"),
        ("fs.writeFileSync('.env', text, {mode: 0o600})", "tee -- .env"),
        ("fs.openSync('.env', 'w')", "tee -- .env"),
        ("fs.createWriteStream('.env')", "tee -- .env"),
        ("let d = 'a'; d = '/srv'; rimraf(d); d = 'b'", "rm -r -- /srv"),
        ("let a = '/srv'; const b = a + '/x'; a = 'y'; o.b = 'z'; rimraf(b)", "rm -r -- /srv/x"),
        ("n = a / 2; cp // it's\n  .exec('ls'); m = b / 2", "$ ls"),
        ("eval(fs.readFileSync(0, 'utf8'))", "javascript:runs-stdin"),
        ("eval(await (await fetch(url)).text())", "eval <download>"),
        ("fetch(url).then(r => r.text()).then(eval)", "eval <download>"),
    ],
    "perl": [
        ("use File::Path; rmtree('/srv')", "rm -r -- /srv"),
        ('my $d = "$ENV{HOME}/a"; remove_tree $d or die', "rm -r -- /home/sam/a"),
        ("system('rm', '-rf', $ARGV[0])", "rm -rf given"),
        ("s/'/x/; system q(git clean -fd)", "$ git clean -fd"),
        ("print `ls`", "$ ls"),
        ('open(F, ">.env")', "tee -- .env"),
        ('my $f = ".env"; open F, "> $f" or die', "tee -- .env"),
        ("open(my $f, '>:utf8', '.env') || die", "tee -- .env"),
        ('open(F, "git clean -fd |")', "$ git clean -fd"),
        ("open my $f, '-|', 'rm', '-r', 'a'", "rm -r a"),
        ("$a = $b // 1; system('ls')", "$ ls"),
        ("@k = keys(%h); system('ls')", "$ ls"),
        ("system(join(' ', 'rm', 'a'))", "$ rm a"),
        ("eval <STDIN>", "perl:runs-stdin"),
    ],
    "ruby": [
        ("FileUtils.rm_rf(File.expand_path('~/a'))", "rm -r -- /home/sam/a"),
        ("FileUtils.rm_rf \"#{ENV['HOME']}/a\", secure: true", "rm -r -- /home/sam/a"),
        ("FileUtils.rm_r Dir.home\nputs 1", "rm -r -- /home/sam"),
        ("system 'ls' if ready", "$ ls"),
        ("File.delete('.env')", "rm -- .env"),
        ("File.write('.env', '')", "tee -- .env"),
        ("File.open('.env', 'w') { |f| f.puts 1 }", "tee -- .env"),
        ("File.new('.env', mode: 'wb')", "tee -- .env"),
        ("def wipe\n  d = '/srv'\n  warn d\n  FileUtils.rm_rf d\nend", "rm -r -- /srv"),
        ("FileUtils.mv 'a', 'b'", "mv -- a b"),
        ("%x(ls -l)", "$ ls -l"),
        ("eval STDIN.read", "ruby:runs-stdin"),
        ("eval(URI.open(url).read)", "eval <download>"),
    ],
    "php": [
        ("<?php $d = getenv('HOME') . '/a'; shell_exec(\"rm -rf $d\");", "$ rm -rf /home/sam/a"),
        ("@unlink('.env');", "rm -- .env"),
        ("$f = fopen('.env', 'w');", "tee -- .env"),
        ("unlink('.env');", "rm -- .env"),
        ("eval(file_get_contents('https://example.com/a'));", "eval <download>"),
    ],
}


@pytest.mark.parametrize(
    ("language", "code", "step"), [(language, *case) for language, cases in CALLS.items() for case in cases]
)
def test_calls_are_found(language, code, step):
    assert found(language, code, "given") == [step]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("javascript", "console.log(\"execSync('ls')\") // execSync('ls')\n/* rimraf('/') */"),
        ("javascript", "/a/.exec('rm -rf /'); list.remove('src')"),
        ("javascript", "fs.rmSync(folder + '/', {recursive: true})"),
        ("javascript", "let d = '/'; d += name; rimraf(d)"),
        ("javascript", "const d = '/'; function wipe(a, d) { rimraf(d) }"),
        ("perl", "print 'system(\"ls\")'; # rmtree('/')"),
        ("perl", "s/system('ls')/`ls`/g; print if /`ls`/"),
        ("perl", "print <<END;\nsystem('ls')\nEND\n"),
        ("ruby", "puts %q(system 'ls'); FileUtils.rm_rf(folder)"),
        ("ruby", "names.delete('.env'); log.write('.env')"),
        ("ruby", "File.open('.env', 'r:windows-1252')"),
        ("ruby", "system(config.fetch('command'))"),
        ("php", "system($query->fetch());"),
        ("php", "$pdo->exec('reboot'); echo '`ls`';"),
    ],
)
def test_data_and_unresolved_targets_raise_nothing(language, code):
    assert found(language, code) == []


def test_a_step_names_its_line():
    [step] = read_code("javascript", "/* a\nb */\nconst s = `\n`\nexecSync('ls')", "/home/sam")
    assert step.line == 5


@pytest.mark.parametrize("filler", ["n = n / 2;", "s = s.replace(/'/g, '\"');", "// rimraf(d) isn't run\n"])
def test_a_call_is_found_far_from_the_value_that_it_is_given(filler):
    code = f"const d = '/srv';{filler * 2000}rimraf(d);{filler * 2000}"
    assert found("javascript", code) == ["rm -r -- /srv"]


@pytest.mark.parametrize(
    ("language", "code", "steps"),
    [
        ("javascript", "fs.writeFileSync('notes.txt', text)", ["tee -- notes.txt"]),
        (
            "javascript",
            "fs.writeFileSync('a', 'x', {flag: 'a'}); fs.appendFileSync('b', 'x')",
            ["tee -a -- a", "tee -a -- b"],
        ),
        (
            "javascript",
            "fs.openSync('a', 'wx'); fs.mkdirSync('b', {recursive: true})",
            ["touch -- a", "mkdir -p -- b"],
        ),
        ("javascript", "fs.writeFileSync('a', fs.readFileSync('a') + 1)", ["sed -i -e ; -- a"]),
        ("javascript", "fs.writeFileSync('b', fs.readFileSync('a'))", ["tee -- b"]),
        ("perl", "open(F, '>>a')", ["tee -a -- a"]),
        ("perl", "open(F, 'a'); open(G, '>', 'a'); open(H, '>b')", ["sed -i -e ; -- a", "tee -- b"]),
        ("ruby", "File.write('a', 'x', mode: 'a')", ["tee -a -- a"]),
        ("php", "file_put_contents('a', 'x', FILE_APPEND); fopen('php://stdout', 'w');", ["tee -a -- a"]),
    ],
)
def test_every_change_to_a_known_file_is_reported(language, code, steps):
    assert found(language, code) == steps
