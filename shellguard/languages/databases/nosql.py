"""Names the commands given to a Redis or MongoDB client."""

import re
from collections.abc import Iterator
from itertools import pairwise

from shellguard import marks
from shellguard.languages.scripting.tokens import Source, is_name
from shellguard.languages.steps import Statement, Step

_REDIS_GROUPS = {"acl", "client", "cluster", "config", "function", "memory", "object", "script", "slowlog"}
_REDIS_READS = re.compile(
    r"ping|echo|info|time|dbsize|lastsave|role|select|auth|monitor|keys|[hsz]?scan|exists|type|p?ttl|strlen"
    r"|[mh]?get|getrange|hmget|hgetall|hkeys|hvals|hexists|[hlx]len|[lxz]range|[xz]revrange|lindex|xinfo"
    r"|smembers|sismember|[sz]card|zscore|zrank|zcount|zrangebyscore|randomkey|quit|exit"
    r"|(?:client|cluster|memory|object|slowlog) (?:list|info|nodes|slots|usage|stats|encoding|get|len)"
)
_LUA_FLUSH = re.compile(r"""call\(\s*\\?['"](flushall|flushdb)""")

_MONGO_READS = re.compile(
    r"find|findOne|count|countDocuments|estimatedDocumentCount|distinct|aggregate|explain|stats|status"
    r"|serverStatus|version|hello|limit|skip|sort|pretty|toArray|forEach|map|print|printjson|log|stringify"
    r"|get(?:Collection|CollectionNames|CollectionInfos|Indexes|SiblingDB|Name|Mongo|DBs)|ObjectId|ISODate"
)
_MONGO_FILTERED = {"deleteMany", "remove", "updateMany"}
_MONGO_WRITING_KEYS = {"$out", "$merge", "dropDatabase", "drop", "shutdown"}


def read_redis(text: str, arguments: tuple[str, ...]) -> list[Step]:
    """One command a line: "redis:read", or its name, as in "redis:flushall" and "redis:config set"."""
    steps: list[Step] = []
    text = " ".join([text, *(word.replace("\n", " ") for word in arguments)])
    for number, line in enumerate(text.lower().split("\n"), 1):
        if words := [word.strip("'\";") for word in line.split(maxsplit=2)]:
            name = " ".join(words[: 2 if words[0] in _REDIS_GROUPS else 1])
            if name == "eval" and (flush := _LUA_FLUSH.search(line)):
                name = flush[1]
            steps.append(Statement("redis:read" if _REDIS_READS.fullmatch(name) else f"redis:{name}", number))
    return steps


def read_mongo(text: str) -> list[Step]:
    """Gives "mongo:read", or each method that may write; "mongo:deletemany all" has an empty filter."""
    source = Source("javascript", text)
    writes = _mongo_writes(source)
    steps: list[Step] = [Statement(f"mongo:{kind.lower()}", source.line_of(at)) for at, kind in writes]
    return steps or [Statement("mongo:unread" if marks.has_opaque(text) else "mongo:read")]


def _mongo_writes(source: Source) -> Iterator[tuple[int, str]]:
    tokens = source.tokens
    for index, (token, following) in enumerate(pairwise(tokens)):
        if following == ":" and (key := source.string(token)[1]) in _MONGO_WRITING_KEYS:
            yield index, key
        elif following == "(" and token in ("]", ")"):  # what is called is worked out first
            yield index, "unread"
        elif following == "(" and is_name(token) and not _MONGO_READS.fullmatch(token):
            has_no_filter = "".join(tokens[index + 2 : index + 4]).startswith((")", "{}"))
            yield index, f"{token} all" if token in _MONGO_FILTERED and has_no_filter else token
