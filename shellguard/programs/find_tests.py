"""find's tests on a file's age, size, type and name. Where GNU and BSD round differently, either counts."""

import os
import re
import stat
import time
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

_DAY, _MINUTE = 86_400, 60
_AGES = {
    f"-{letter}{name}": (f"st_{letter}time", unit)
    for letter in "acm"
    for name, unit in (("time", _DAY), ("min", _MINUTE))
}
_SIZE_UNITS = {"": 512, "b": 512, "c": 1, "w": 2, "k": 1024, "M": 1024**2, "G": 1024**3}
_TYPES = {"f": stat.S_ISREG, "d": stat.S_ISDIR, "l": stat.S_ISLNK}
_AMOUNT = re.compile(r"([+-]?)([0-9]{1,15})([bcwkMG]?)")
_is_plain_pattern = re.compile(r"[\w.*? -]+").fullmatch
NOT_NAME = "! -name"


class FileTest(NamedTuple):
    name: str
    value: str

    @property
    def is_known(self) -> bool:
        if self.name == "-type":
            return self.value in _TYPES
        if self.name == NOT_NAME:
            return bool(_is_plain_pattern(self.value))
        amount = _AMOUNT.fullmatch(self.value)
        return amount is not None and (self.name == "-size" or (self.name in _AGES and not amount[3]))

    def may_pass(self, path: str, status: os.stat_result) -> bool:
        if self.name == "-type":
            return _TYPES[self.value](status.st_mode)
        if self.name == NOT_NAME:
            return not fnmatchcase(os.path.basename(path), self.value)
        sign, number, suffix = _AMOUNT.findall(self.value)[0]
        if self.name == "-size":
            measured = status.st_size / _SIZE_UNITS[suffix]
        else:
            field, unit = _AGES[self.name]
            # A file goes on ageing until the command gets to it.
            measured = (time.time() + (_MINUTE if sign == "+" else 0) - getattr(status, field)) / unit
        difference = measured - int(number)
        return {"+": difference > 0, "-": difference < 0, "": abs(difference) <= 1}[sign]


def may_pass_any(choices: Iterable[Iterable[FileTest]], path: str) -> bool:
    try:
        status = os.lstat(path)
    except OSError:
        return True
    return any(all(test.may_pass(path, status) for test in tests) for tests in choices)
