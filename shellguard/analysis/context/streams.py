"""Where a command's output goes, and its input comes from."""

from msgspec import Struct

from shellguard import marks
from shellguard.analysis.calls import Host


class Stream(Struct):
    """A pipe, a substitution, a redirected file or the screen."""

    parts: list[str] = []
    doubts: int = 0  # of the scope that opened it, with the jumps until then
    is_screen: bool = False
    is_pipe: bool = False
    file: str | None = None  # set while it carries exactly this file
    file_host: Host = "here"
    sources: set[tuple[Host, str]] = set()  # the files that its text was made from, however changed
    size: int = 0
    readers: int = 0

    @property
    def text(self) -> str:
        if len(self.parts) > 1:  # so that many readers share one copy
            self.parts = ["".join(self.parts)]
        return "".join(self.parts)

    def add_unknown(self) -> None:
        """Something that is not followed, such as an error message, may be written here."""
        if not (self.is_screen or (self.parts and marks.has_opaque(self.parts[-1][-1:]))):
            self.parts.append(marks.UNKNOWN)
