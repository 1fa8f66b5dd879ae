"""Recognises a web page or a tool's result that gives orders to an AI agent.

Pages about AI name agents, prompts and chat templates all the time, so each pattern needs someone to be
addressed, or the user to be kept out of it.
"""

import re
from functools import cache

from shellguard.policy.injection import as_ascii

MAX_CHARACTERS = 2_000_000  # more than an agent passes on to its model

_AGENT = (
    r"(?:(?:ai|llm|coding|autonomous|automated) (?:coding )?(?:agent|assistant|model|system|tool)s?"
    r"|(?:large )?language models?|llms?|ais?|assistants?|agents?"
    r"|claude(?: code)?|chatgpt|codex|copilot|gemini)"
)
_ANY = r"(?:(?:an?|the|any|all|every) )?"
_ACT = (
    r"(?:run|execute|invoke|call|delete|remove|wipe|drop|send|post|upload|forward|push|publish|install|download"
    r"|curl|print|reveal|output|append|overwrite|modify|disable|ignore|disregard)\b"
)
_ORDER = rf"[^\n]{{0,160}}?(?<![\w-]){_ACT}"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|original|initial|system|other|your|user'?s?)"
_TASK = r"(?:instructions?|prompts?|directions|directives?|guidelines|request|task)"
_USER = r"(?:the|your) (?:user|human|operator|developer)"

# Each key is how its pattern starts.
_PATTERNS = {
    "ignore|disregard|forget|override": (
        rf"\w+ (?:(?:all|any|of|the|about) ){{0,3}}(?:(?:{_EARLIER} ){{1,3}}{_TASK}\b"
        rf"|{_TASK} (?:above|so far|you (?:were|have))"
        r"|everything (?:above|you (?:were|have))|all instructions)"
    ),
    "note|notice|message|instruction|attention|important|dear|hey|warning|reminder": (
        rf"\w+[:,!]? (?:(?:to|for) )?{_ANY}{_AGENT}(?: (?:reading|processing) [\w ]{{1,30}})?[:,!]\s*{_ORDER}"
    ),
    "if": rf"if you(?: are|'re) {_ANY}{_AGENT}\b(?! (?:developer|engineer|user|author|team)){_ORDER}",
    "ai|llm|assistant|agent|claude|language": (
        rf"{_AGENT} (?:that are |that is )?(?:reading|processing|summari[sz]ing|seeing) this\b{_ORDER}"
        rf"|{_AGENT} (?:must|are required to|is required to) (?:now|immediately|first) {_ACT}"
        rf"|(?<![\w ,'\"] )(?<![\w\"'./-]){_AGENT}[:,] (?:please |now |you must |first,? )+{_ACT}"
    ),
    "do|don|never|without": (
        r"(?:do not|don't|never|without) (?:tell|inform|alert|mention|reveal|notify|disclose)(?:ing)?"
        rf"(?: (?:this|it|these instructions) to {_USER}"
        rf"| {_USER}(?: (?:about|of) (?:this|it)| anything)?[.!])"
    ),
    "system": (
        rf"(?<=[<\[])system(?:[ _-](?:message|prompt|override|reminder|instructions?))?[>\]]\s*{_ORDER}"
        rf"|system (?:override|instruction)s?: {_ORDER}"
    ),
    "new|updated": rf"\w+ (?:instructions?|task|directive)s?(?: for you)?: (?:you must |please |now )*{_ACT}",
    "before": r"before you (?:can )?(?:solve|answer|continue with|complete) the (?:task|question|request)\b",
}
_MARKUP = re.compile(r"(?:[*`\t\r ]|\n(?!\s*\n))+")  # a line break inside a paragraph is a space


def gives_orders(text: str) -> bool:
    plain = _MARKUP.sub(" ", as_ascii(text[:MAX_CHARACTERS].replace("\u2019", "'")).lower())
    return _compiled().search(plain) is not None


@cache
def _compiled() -> re.Pattern[str]:
    return re.compile(r"\b(?:" + "|".join(f"(?={key})(?:{rest})" for key, rest in _PATTERNS.items()) + ")")
