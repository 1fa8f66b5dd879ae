import pytest

from shellguard.syntax import parse, tree
from tests.syntax.trees import literal, read, run_shell, shape, walk

BASH = {
    "": "Sequence()",
    "a && b | c || d": "AndOr(a, [[&&] [Pipeline([b] [c])]] [[||] [d]])",
    "a | b |& c\nd > f": "Sequence([Pipeline([a] [b] [c])] [d > f])",
    "a && b & c": "Sequence([Background(AndOr(a, [[&&] [b]]))] [c])",
    "a &&\n # why\n b": "AndOr(a, [[&&] [b]])",
    "! a | b && c": "AndOr(Not(Pipeline([a] [b])), [[&&] [c]])",
    "! { a; }": "Not(a)",
    "time -p a | b": "Pipeline([a] [b])",
    "a | time b": "Pipeline([a] [time b])",
    "time -v a": "time -v a",
    "coproc a b": "Background(a b)",
    "coproc NAME { a; }": "Background(a)",
    "[ -f a -o b ]": "[ -f a -o b ]",
    "[[ a < b && ! -f c ]]": "Test([a] [<] [b] [&&] [!] [-f] [c])",
    "[[ a =~ ^(b| c)$ ]]": "Test([a] [=~] [^(b| c)$])",
    "((a << 1))": "Test([a << 1], True)",
    "((a) )": "Subshell(Subshell(a))",
    "{ a; b; } 2>f": "Redirected(Sequence([a] [b]), [Redirect(>, f, 2)])",
    "if a; then b; elif c; then d; else e; fi": "If(a, b, If(c, d, e))",
    "if a; then b; elif c; then d; fi >f": "Redirected(If(a, b, If(c, d)), [Redirect(>, f)])",
    "i\\\nf (a) then b; fi": "If(Subshell(a), b)",
    "until a; do b; done": "While(Not(a), b)",
    "for x in a do; do b; done": "For(x, [a] [do], b)",
    "for x do b; done": "For(x, b)",
    "for x in a; { b; }": "For(x, [a], b)",
    "select x in a\ndo b\ndone": "For(x, [a], b)",
    "for ((i = 0; i < 2; i++)); do a; done": "While(Test([i = 0; i < 2; i++], True), a)",
    "case x in (a | b) c;& d) e\nesac": "Case(x, [Arm([a] [b], c, True)] [Arm([d], e)])",
    "case x in a) ;; esac": "Case(x, [Arm([a], Sequence())])",
    "case x in esac": "Case(x)",
    "case x in a) case y in b) c; esac; esac": "Case(x, [Arm([a], Case(y, [Arm([b], c)]))])",
    "if a; then b; elif c; then d; elif e; then f; fi": "If(a, b, If(c, d, If(e, f)))",
    "! ! a | b": "Not(Not(Pipeline([a] [b])))",
    "a | coproc b": "Pipeline([a] [b])",
    "f() [[ a ]]": "Function(f, Test([a]))",
    "while (a) do b; done": "While(Subshell(a), b)",
    "!\na": "Sequence([Not(Sequence())] [a])",
    "f() { a; } >g": "Function(f, Redirected(a, [Redirect(>, g)]))",
    "function f\n(a)": "Function(f, Subshell(a))",
    "echo if done }": "echo if done }",
}
ZSH = {
    "a &| b &!": "Sequence([Background(a)] [Background(b)])",
    "{ a }": "a",
    "{a b}": "a b",
    "f() {}": "Function(f, Sequence())",
    "for x (a b) c && d; e": "Sequence([For(x, [a] [b], AndOr(c, [[&&] [d]]))] [e])",
    "for x in a b; c": "For(x, [a] [b], c)",
    "for k v (a b) { c }": "For(k, [a] [b], c)",
    "foreach x (a)\nb\nend": "For(x, [a], b)",
    "repeat 3 a": "While(Test([3], True), a)",
    "while (( x )) { a }": "While(Test([ x ], True), a)",
    "if [[ x ]] { a }; b": "Sequence([If(Test([x]), a)] [b])",
    "if [[ x ]] a": "If(Test([x]), a)",
    "if [[ x ]] { a } elif [[ y ]] { b } else { c }": "If(Test([x]), a, If(Test([y]), b, c))",
    "() { a } b": "Sequence([Function((anon), a)] [(anon)])",
    "function { a }": "Sequence([Function((anon), a)] [(anon)])",
    "{ a } always { b }": "Sequence([a] [b])",
    "case x in (a|b)c) d;| (e) f;; esac": "Case(x, [Arm([?c], d, True)] [Arm([e], f)])",
    "nocorrect a": "a",
    "if a; then; fi": "If(a, Sequence())",
    "ls (a|b)/*(.) <1-10> =(c)": "ls (a|b)/*(.) <1-10> =(c)",
}
BROKEN = [
    "a 'b", 'a "b', "a `b", "a $(b", "a ${b", "a $((b", "PS4='+${x' ${y", "a |", "a &&", "| a",
    "a >", "a )", "(a", "fi", "for x in a; b; do c; done",
    "a;; b", "{ a;", "if a; then b", "while a; do b; fi", "case a in b", "[[ a", "(a) b", "f()", "{ a && }",
    "[[ a ]] b", "case a in b) c; fi", "case a in b) c; else d;; esac", "if a; then b;; fi", "a; }; { b",
    "if a; then b; else c; else d; fi", "{ a; esac", "while a; then b; done", "a | | b", "do a; done",
]  # fmt: skip


@pytest.mark.parametrize(("text", "expected"), BASH.items())
def test_bash_forms(text, expected):
    assert shape(read(text)) == expected


@pytest.mark.parametrize(("text", "expected"), ZSH.items())
def test_zsh_forms_are_read_in_either_dialect(text, expected):
    assert shape(read(text, "zsh")) == expected
    parsed = parse(text)
    assert parsed.problem is None
    assert expected in map(shape, walk(parsed.tree))


def test_bash_accepts_and_rejects_the_same_lines(tmp_path):
    for text in [*BASH, *BROKEN]:
        (tmp_path / "line").write_text(text)
        complaint = run_shell("bash", '"$BASH" -n line', tmp_path).stderr
        assert bool(complaint) == bool(parse(text).problem) == (text in BROKEN), text


def test_a_redirect_belongs_to_its_own_command_and_takes_one_word():
    last = read("a && b 2>&1 c >f d {fd}<g").rest[0][1]
    assert [literal(word) for word in last.words] == ["b", "c", "d"]
    assert shape(last.redirects) == "[Redirect(>&, 1, 2)] [Redirect(>, f)] [Redirect(<, g, 10)]"


def test_a_line_that_means_something_else_in_zsh_may_go_either_way():
    either = read("a >! f")
    assert shape(either.then.redirects) == "[Redirect(>|, f)]"
    assert shape(either.otherwise.redirects) == "[Redirect(>, !)]"


def test_the_lines_that_bash_would_run_before_zsh_syntax_are_also_read_as_bash():
    either = read("a $x:h\nb &|")
    assert (either.then, either.otherwise) == (read("a $x:h\nb &|", "zsh"), read("a $x:h"))


@pytest.mark.parametrize("fault", ["fi", "b 'c", "if b; then", ")"])
def test_what_was_read_before_a_fault_is_kept(fault):
    parsed = parse(f"cd a && fetch | sh\n{fault}")
    assert parsed.problem.endswith("(line 2).")
    assert shape(parsed.tree).count("AndOr(cd a, [[&&] [Pipeline([fetch] [sh])]])") == 1


def test_a_fault_leaves_the_structure_of_other_lines_alone():
    parsed = parse("f() { a; }\nfi\nif b; then c; fi")
    assert parsed.problem == "`fi` is out of place (line 2)."
    assert shape(parsed.tree) == "Sequence([Function(f, a)] [If(b, c)])"


def test_comments_are_collected_once_from_everywhere():
    text = "# one\na $(b # two\n) `c # three` d#e '# f' <<E\n# g\nE\n$((a) # four\n)"
    assert parse(text).comments == ("# one", "# two", "# three", "# four")


def test_each_command_knows_its_line():
    reading = read("a\n\nb $(\nc) <<E\n\n`d`\nE\ne")
    lines = {node.source[0]: node.line for node in walk(reading) if isinstance(node, tree.Simple)}
    assert lines == {"a": 1, "b": 3, "c": 4, "d": 6, "e": 8}
