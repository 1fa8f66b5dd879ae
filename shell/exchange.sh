# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2154,SC2034
# Sends __sg_fields to the daemon, and sets __sg_verb and __sg_text to its reply: with builtins alone,
# in bash and zsh. shellguard/daemon/folder.py describes the way there.
#
# This file and the two that it reads are sourced in place of functions, whose definitions would slow
# every `-c` shell. Each name starts with __sg_, since the daemon may ask for the value of any other.
__sg_verb=down __sg_nonce=$$.$((__sg_serial = ${__sg_serial-0} + 1)) __sg_clobber=+C __sg_slot=

if builtin . "$__sg_hooks/find.sh"; then
  # Under noclobber, creating the file claims the slot.
  [[ ! -o noclobber ]] || __sg_clobber=-C
  builtin set -C
  for ((__sg_tries = 0; __sg_tries < 64; __sg_tries++)); do
    __sg_slot=$((10 + ($$ + __sg_tries) % 64))
    { builtin . "$__sg_hooks/request.sh"; } >"$__sg_folder/$__sg_slot.q" && break
    __sg_slot=
  done
  builtin set "$__sg_clobber"
fi 2>/dev/null

# Opened for both reading and writing, a FIFO never blocks.
[[ ! -p $__sg_folder/$__sg_slot.r ]] || {
  builtin printf %s "$__sg_slot" 1<>"$__sg_folder/bell"
  while IFS=' ' builtin read -r -t 2 __sg_for __sg_said __sg_text && [[ $__sg_for == "$__sg_nonce" ]]; do
    [[ $__sg_said == wait && -z ${__sg_interrupted-} ]] || { __sg_verb=$__sg_said && break; }
    [[ -z $__sg_text ]] || builtin printf '%b\n' "$__sg_text" >&2
  done
} <>"$__sg_folder/$__sg_slot.r"
