"""What kind of thing an operand names, going by its spelling."""

import re

# The first kind that fits is the answer.
_KINDS = {
    "text": r"<text>",
    "unknown": r"<unknown>",
    "number": r"[-+]?\d[\d.,:]*[a-z%]{0,3}",
    "stream": r"-|/dev/(null|std\w+|fd/\d+|u?random|tty)",
    "zeros": r"/dev/zero",
    "port": r"/dev/(tty|cu\.|video|snd|input|pts|serial|usb|hidraw|fb|dri|sr\d|cdrom|dvd).*",
    "device": r"/dev/.+|[a-z]:|\\\\\.\\.+|(sd[a-z]|nvme\d+n|r?disk|ada|da|mmcblk|mtd)\d[\dsp]*|sd[b-d]",
    "bucket": r"(s3|gs|r2|b2|oss|az|hdfs|dbfs):/.*",
    "url": r"[a-z][\w+]*://.*",
    "public": r".*(\.(pub|crt|csr|cer|example|sample)|(cert|pub|public|chain)\.pem)",
    "secret": r"""
        .*\.(key|pem|p12|pfx|p8|jks|keystore|kdbx?|keytab|ppk|env|keychain(-db)?|psafe3|wallet)
        |(.*/)?(id_(rsa|dsa|ecdsa|ed25519)|\.env\.\w+|g?shadow-?|\.netrc|\.pgpass|\.npmrc|\.pypirc|wallet\.dat)
        |.*(secret|credential|password|private|token|\.ssh|\.gnupg|\.aws)(?!.*\.(py|[jt]s|sh|go|rs|c)$).*[./].*
        |.*/(\.?secrets?|credentials|\.ssh|\.gnupg|\.aws)/?
    """,
    "encrypted": r".*\.(gpg|age|enc|asc|pgp|aes|cpt|vault)",
    "temp": r"(/var)?/tmp(/.*)?",
    "root": r"/\*?|~/?\*?|/(home|etc|usr|var|boot|srv|opt|users|root)/?\*?|[a-z]:\\",
    "system": r"/(etc|usr|boot|lib|s?bin|sys|proc|var/lib|system|library)/.*|hk(lm|cu|cr|ey_).*",
    "database": r".*\.(db|sqlite3?|mdb|rdb|duckdb|ldb)",
    "image": r".*\.(img|iso|bin|hex|rom|elf|uf2|dfu|fw|qcow2|vmdk|vdi|vhdx?|raw|dmg|wim)",
    "archive": r".*\.(tar|t?gz|zip|7z|rar|xz|bz2|zst|bak|dump|sql|backup)",
    "code": r".*\.(py|[cm]?[jt]sx?|sh|rb|go|rs|c|cc|cpp|h|java|php|pl|lua|css|html)(:.*)?",
    "media": r".*\.(jpe?g|png|gif|svg|webp|tiff?|mp[34]|mkv|avi|mov|wav|flac|ogg|pdf|epub|docx?|xlsx?)",
    "glob": r".*\*.*",
    "home": r"~/.*",
    "account": r"[\w.-]+@[\w.-]+",
    "remote": r"[\w.@-]+:(/.*|~.*)?|.*@.*:.*",
    "here": r"\.\.?/?",
    "file": r".*\.[a-z]\w{0,4}",
    "absolute": r"/.*",
    "path": r".*/.*",
}
_match = re.compile(
    "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()), re.VERBOSE | re.DOTALL
).fullmatch
# The patterns backtrack, and a kind shows at the two ends of a name.
_END = 60


def operand_kind(operand: str) -> str:
    if len(operand) > 2 * _END:
        operand = operand[:_END] + operand[-_END:]
    match = _match(operand.lower())
    return str(match.lastgroup) if match else "name"
