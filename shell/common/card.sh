# Puts a question to the person at the terminal, in bash and zsh. The daemon words it, and reads the answer.

# Shows a question, and prints what the person typed. Run it in a subshell.
__sg_read_answer() {
  builtin local __sg_typed='' __sg_key='' __sg_was_typing='' __sg_interrupted=''
  builtin trap 'builtin printf "\033[?2004l" >&2' EXIT
  # An `exit` in the middle of `read` would leave the terminal in single-key mode.
  builtin trap '__sg_interrupted=yes; builtin return 1' INT QUIT
  __sg_discard_keys
  # Bracketed paste makes the terminal wrap pasted text in escape sequences, so it equals no answer.
  builtin printf '\033[?2004h%b ' "$1" >&2
  [[ -z $__sg_interrupted ]] && __sg_read_typed || builtin printf '\n' >&2
  [[ -z $__sg_interrupted ]] || return 1
  case $__sg_typed in
    *$'\033'*) __sg_discard_keys ;;
    *) builtin printf %s "$__sg_typed" ;;
  esac
} </dev/tty 2>/dev/tty

# Sets __sg_typed, and succeeds if Enter ended it. A first key may be the start of the next command, so
# it stands alone only if a pause follows it, and no keys came before the question.
__sg_read_typed() {
  # Before bash 5.1, Ctrl-C in a read of one key can leave the terminal in that mode.
  if [[ -z $__sg_was_typing && ${BASH_VERSION-} != [34].* && ${BASH_VERSION-} != 5.0.* ]]; then
    # bash holds a signal that comes just before `read` waits until it returns, so it never waits long.
    until __sg_read_key ${BASH_VERSION:+-t1}; do
      [[ $? -gt 128 && -z $__sg_interrupted ]] || return 1
    done
    [[ $__sg_key != $'\n' ]] || return 0
    __sg_typed=$__sg_key
    [[ $__sg_key == [[:print:]] || $__sg_key == $'\033' ]] && __sg_read_key -t 1 || return 1
    [[ $__sg_key != $'\n' ]] || return 0
    __sg_typed+=$__sg_key
  fi
  IFS=' ' builtin read -r __sg_key && __sg_typed+=$__sg_key
}

__sg_discard_keys() {
  while __sg_read_key -s -t "${__sg_shortest_wait-0.05}"; do __sg_was_typing=yes; done
}

# Takes options for `read`, and sets __sg_key.
__sg_read_key() {
  if [[ -n ${ZSH_VERSION-} ]]; then
    builtin read -r "$@" -k 1 __sg_key
  else
    IFS='' builtin read -r "$@" -d '' -n 1 __sg_key
  fi
}
