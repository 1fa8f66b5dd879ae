# shellcheck shell=bash
# Called from a trap, makes bash give up the whole command that it has read, and read the next.
# The argument becomes $?. Surplus arguments to `shift` are one of the few errors that go that far.
__sg_drop_command() {
  __sg_set_status "$1" || builtin shift 1 1 2>/dev/null
}

__sg_set_status() { return "$1"; }
