# What an interactive bash and zsh share.
builtin . "$__sg_hooks/common/card.sh"

# A shell that reads from a pipe has no person to ask, and nor has one that an agent types into.
__sg_kind=sandbox __sg_must_report=0
[[ ! -t 0 || ${SHELLGUARD_PROMPT-} == [Nn][Ee][Vv][Ee][Rr] ]] || __sg_kind=terminal

# Tells the daemon that the line has run, if it wants to know, and shows what it has to say.
__sg_report() {
  ((__sg_must_report)) || return 0
  __sg_must_report=0 __sg_fields=(kind=done) __sg_wanted=''
  __sg_omits_functions=yes __sg_exchange
  case $__sg_verb in
    print) builtin printf '%b\n' "$__sg_text" 2>/dev/null >/dev/tty || builtin : ;;
    run) __sg_run_chosen 2>/dev/tty ;;
  esac
}

# Runs the safer command, or the line that the person has just passed. It is checked like any other.
__sg_run_chosen() {
  builtin local __sg_chosen __sg_send_history=''
  builtin printf -v __sg_chosen %b "$__sg_text"
  builtin local __sg_turn="chosen.$__sg_serial"
  ! __sg_check "kind=$__sg_kind" "plain=${NO_COLOR-}" "line=$__sg_chosen" || builtin eval "$__sg_chosen" || builtin :
  __sg_must_report=1
  __sg_report
}

# Each `bash -c` started from here is guarded too.
if [[ ${BASH_ENV-} != "$__sg_hooks/child.bash" ]]; then
  builtin export SHELLGUARD_BASH_ENV="${BASH_ENV-}" BASH_ENV="$__sg_hooks/child.bash"
fi

# With no request, the fallback only starts the daemon, while the person types the first line.
builtin . "$__sg_hooks/common/find.sh" 2>/dev/null ||
  ({ __sg_claim_start && __sg_run_fallback; } </dev/null >/dev/null 2>&1 &)
