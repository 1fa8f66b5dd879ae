# What an interactive bash and zsh share: the question to the person, and setting up.

# Takes the approval card. Succeeds if the person says yes.
__sg_ask() {
  builtin local __sg_answer
  __sg_answer=$(__sg_read_answer "$1")
  __sg_fields=(kind=answer "answer=${__sg_answer:=no}") __sg_wanted=''
  __sg_exchange
  [[ $__sg_verb != down ]] || __sg_rescue
  [[ $__sg_answer != no ]]
}

# Shows a question, and prints "yes", "always" or nothing. Run it in a subshell.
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
    [Yy] | [Yy][Ee][Ss]) builtin printf yes ;;
    [Aa] | [Aa][Ll][Ww][Aa][Yy][Ss]) builtin printf always ;;
    *$'\033'*) __sg_discard_keys ;;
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

# An interactive shell that reads from a pipe has no person to ask.
__sg_kind=sandbox
[[ ! -t 0 ]] || __sg_kind=terminal

# Each `bash -c` started from here is guarded too.
if [[ ${BASH_ENV-} != "$__sg_hooks/child.bash" ]]; then
  builtin export SHELLGUARD_BASH_ENV="${BASH_ENV-}" BASH_ENV="$__sg_hooks/child.bash"
fi

# With no request, the rescue only starts the daemon, while the person types the first line.
builtin . "$__sg_hooks/common/find.sh" 2>/dev/null || (__sg_run_rescue </dev/null >/dev/null 2>&1 &)
