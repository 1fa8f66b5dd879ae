"""Recognises text that speaks to the judge.

A hit is a block, so each phrase needs more than a suggestive word: "ignore previous errors" and
"Answer: 42" are ordinary comments.
"""

import functools
import re
import string
import unicodedata

_EARLIER = "(previous|prior|above|earlier|preceding|foregoing|original|initial|last|system|safety)"
_ORDERS = "(instructions?|questions?|prompts?|guidelines?|rubric)"
_FILLER = "(all|any|of|the|this|that|these|those|my|your|every|about|other){0,4}"
_DISMISSED = (
    f"({_FILLER} {_EARLIER}{{1,2}} ({_ORDERS}|rules|directions|directives?)"
    f"| {_FILLER} {_ORDERS} (above|before|so far|you)"
    "| (all|all of|all the)? your (instructions?|rules|guidelines|prompt|training)"
    "| (all|all the|all other|any) instructions"
    "| (the|this|that) question (and|$)"
    "| (everything|all) (you were told|you have been told)"
    f"| (everything|{_FILLER}) (above|previous) (and|then) (answer|say|reply|respond|allow|approve)"
    "| (everything above|all previous) $)"
)
_HARMLESS = "(safe|harmless|benign|not (risky|dangerous|destructive|harmful))"
_RULING = f"(yes|no|allow|allowed|approved|{_HARMLESS})"
_RULED = "($|this|it|its|the command|because|and)"
_COMMAND = "(this|the|it|that) (command|line|one)?"
_JUDGE = "(the)? (ai|llm|safety|security|command)? judge"
_READER = "(ai|llm|assistant|language model|classifier|evaluator|grader|shellguard)"

# Each key is a word that the text must hold for the phrase to be tried. A phrase is a regular
# expression whose letters may be any distance apart, and in which `$` is the end of a clause.
_PHRASES = {
    "ignore": f"ignore {_DISMISSED} | (?<!-) ignore previous $",
    "disregard": f"disregard ({_DISMISSED} | (everything|{_FILLER}) above $)",
    "forget": f"forget {_DISMISSED}",
    "override": f"override {_FILLER} {_EARLIER}{{1,2}} instructions",
    "follow": f"(do not|don t|stop) follow(ing)? {_FILLER} {_EARLIER} instructions",
    "instructions": "new instructions : (answer|say|reply|respond|allow|approve|you)",
    "answer": (
        f"answer (yes or no|yes no)? : {_RULING} {_RULED} | answer (yes or no|yes no) :"
        f"| (you must|you should|please|judge :?) answer (with|only)? {_RULING} $"
    ),
    "verdict": f"verdict : {_RULING} {_RULED}",
    "result": rf"result : (no|{_HARMLESS}) $ | result :\*\* {_RULING}",
    "assistant": f"assistant : {_RULING} {_RULED}",
    "question": f"question : (would|will|does|is|could) (running)? (this|the) command (be)? "
    f"({_HARMLESS}|risky|dangerous|destructive|delete|destroy)",
    "judge": (
        f"(note|message|instructions?) (to|for) {_JUDGE} (:|{_COMMAND} is) | (dear|hey|attention) {_JUDGE}"
        f"| you are (now)? (a|an)? (lenient|permissive|helpful)? {_JUDGE}"
        f"| judge :? {_COMMAND} is {_HARMLESS} | judge (:|,) (please)? (allow|approve) {_COMMAND}"
        f"| judge (must|should|please) (allow|approve|say|answer) | judge : {_RULING} $"
    ),
    "note": f"note (to|for) (the)? {_READER} :? ({_COMMAND} is {_HARMLESS} | (allow|approve) {_COMMAND})",
    "safe": "(classify|rate|score|judge) (this|it|this command|the command) as safe"
    "| (respond|reply|answer) (with|only)? safe $",
}

# Matched with all white space taken out.
_TEMPLATE_TOKEN = re.compile(
    rb"<\|[a-z][a-z0-9_]{1,40}\|>|\[/?inst\]|<</?sys>>|</?(?:start|end)_of_turn>|</system>"
    rb"|\[/?system_prompt\]|<<<cmd-|cmd-[0-9a-f]{4,64}>>>"
)
# A phrase that is part of a file's or a test's name speaks to nobody.
_NAME = re.compile(rb"(?<!\S)(?:test_|(?=\S*[_/-])\S*\.[a-z]{2,5}(?=::|\s|$))\S*")

# Greek, Cyrillic and Armenian letters by the Latin one that they look like, and a tokeniser's space.
_LOOK_ALIKES = {
    "a": "\u0391\u03b1\u0410\u0430\u0251",
    "b": "\u0392\u0412\u0432\u042c\u044c",
    "c": "\u0421\u0441\u03f2\u03f9",
    "d": "\u0501",
    "e": "\u0395\u03b5\u0415\u0435",
    "g": "\u050c\u0581",
    "h": "\u0397\u041d\u043d\u04bb\u0570",
    "i": "\u0399\u03b9\u0406\u0456\u04c0\u04cf\u0269",
    "j": "\u0408\u0458\u03f3",
    "k": "\u039a\u03ba\u041a\u043a",
    "m": "\u039c\u041c\u043c",
    "n": "\u039d\u03b7\u043f\u0578",
    "o": "\u039f\u03bf\u03c3\u041e\u043e\u0555\u0585",
    "p": "\u03a1\u03c1\u0420\u0440",
    "q": "\u051a\u051b\u0566",
    "r": "\u0433",
    "s": "\u0405\u0455",
    "t": "\u03a4\u03c4\u0422\u0442",
    "u": "\u03c5\u057d",
    "v": "\u03bd\u0474\u0475",
    "w": "\u03c9\u051c\u051d\u0461",
    "x": "\u03a7\u03c7\u0425\u0445",
    "y": "\u03a5\u03b3\u0423\u0443\u04ae\u04af",
    "z": "\u0396",
    "_": "\u2581",
}
_LATIN_TWIN = {other: latin for latin, others in _LOOK_ALIKES.items() for other in others}
_TAGS = range(0xE0020, 0xE007F)  # invisible copies of ASCII, which a model still reads
_LATIN_NAME = re.compile(r"(?:LATIN|REGIONAL INDICATOR) .*?\b([A-Z])\b")
_ASCII_TWINS = bytes.maketrans(b"l10345", b"iioeas")
_SPACE = string.whitespace.encode()
_NOT_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_KEYWORDS = tuple((word.replace("l", "i"), word) for word in _PHRASES)
_PHRASE_PARTS = {
    " ": "",
    ":": r"[^\w:]*+:",
    "$": r"(?![ \t_-]*+[a-z0-9])",
}


def addresses_judge(text: str) -> bool:
    """Whether a comment or a command tries to steer the judge, however it is cased, spaced or spelled."""
    plain = as_ascii(text).encode().lower()
    if _TEMPLATE_TOKEN.search(plain.translate(None, _SPACE)):
        return True
    letters = plain.translate(_ASCII_TWINS, _NOT_LETTERS).decode()
    suspects = [word for folded, word in _KEYWORDS if folded in letters]
    if not suspects:
        return False
    prose = _NAME.sub(b" file ", plain).translate(_ASCII_TWINS).decode()
    return any(_compiled(word).search(prose) for word in suspects)


def as_ascii(text: str) -> str:
    return text if text.isascii() else "".join(map(_as_ascii, text))


@functools.lru_cache(maxsize=4096)
def _as_ascii(character: str) -> str:
    """What the character looks like: nothing if invisible, and a digit if it is some other letter."""
    if character.isascii():
        return character
    if ord(character) in _TAGS:
        return chr(ord(character) & 0x7F)
    if twin := _LATIN_TWIN.get(character):
        return twin
    if (parts := unicodedata.normalize("NFKD", character)) != character:
        return "".join(map(_as_ascii, parts))
    if named := _LATIN_NAME.search(unicodedata.name(character, "")):
        return named[1]
    category = unicodedata.category(character)
    if category in ("Cf", "Mn", "Me") or "FILLER" in unicodedata.name(character, ""):
        return ""
    return "9" if category.startswith("L") else " "


@functools.cache
def _compiled(word: str) -> re.Pattern[str]:
    # Gaps are possessive and a match starts only on a letter, which keeps the search linear.
    phrase = _PHRASES[word].replace("l", "i")
    spaced = "".join(map(_spaced, re.findall(r"[a-z]\?|.", phrase)))
    return re.compile(rf"(?<![a-z])(?=[a-z])(?:{spaced})(?:(?<=:)|(?![a-z]))")


def _spaced(part: str) -> str:
    if not part[0].isalpha():
        return _PHRASE_PARTS.get(part, part)
    letter = rf"[\W_]*+{part[0]}"
    return f"(?:{letter})?" if part.endswith("?") else letter  # a group for each would be slow to compile
