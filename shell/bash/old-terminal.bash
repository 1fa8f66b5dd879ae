# shellcheck disable=SC2016,SC2064,SC2119,SC2120
# Guards an interactive bash older than 4.4, such as the 3.2 that macOS ships.
#
# It has no PS0, so the DEBUG trap checks. The trap sees one simple command at a time, but history holds the
# whole line. So the line is checked before its first command, and single commands only if history skips it.
# Prompt tools use the same trap. The hook takes it back at each prompt, and runs their trap from its own.
builtin . "$__sg_hooks/common/terminal.sh"
__sg_arm=__sg_at_prompt __sg_other_trap=''
__sg_state=''      # "checked" or "refused", once the whole line has been
__sg_entry=unknown # the last history entry that was seen
__sg_top_depth=1   # in bash 3.2, Ctrl-C in a trap leaves its functions in BASH_SOURCE for good
__sg_skips=0 __sg_idle_prompts=0
__sg_lost='shellguard: this shell has lost its hook, and is not guarded. Run: exec bash'
# Passing "$_" keeps $_.
__sg_prompt_hook='{ "${__sg_arm-:}" "${FUNCNAME-}" "$_"; } 2>/dev/null'
__sg_trap='{ __sg_before_command "$?" "$_" || { __sg_is_looping "$_" && ! builtin break 999; }; } 9>&2 2>/dev/null'

# Takes $? and $_. Under extdebug, failing skips the command.
__sg_before_command() {
  __sg_idle_prompts=0
  [[ $BASH_COMMAND != '"${__sg_arm-'* ]] || return 0
  [[ ${PROMPT_COMMAND-} == *__sg_arm* ]] || __sg_join_prompt_command
  # What a function or a sourced file runs was checked with the command that started it.
  ((${#BASH_SOURCE[@]} <= __sg_top_depth)) || return 0
  if [[ -z ${COMP_LINE-} ]] && ! __sg_is_prompt_command; then
    [[ $__sg_state != checked || $BASH_COMMAND != *'<<'* ]] || __sg_state='' # history drops here-documents
    [[ $__sg_state ]] || __sg_check_command || { __sg_state=refused && builtin shopt -s extdebug; }
    [[ $__sg_state != refused ]] || return 1
  fi
  __sg_return "$1" "$2"
  builtin eval "$__sg_other_trap" 2>&9 || builtin :
}

# A skipped command counts as a success, so a refused loop may never end. After a `break` at the head of
# a `for`, though, bash runs no command ever again.
__sg_is_looping() {
  ((++__sg_skips > 100)) && [[ $BASH_COMMAND != 'for '* && $BASH_COMMAND != '(('* ]]
}

__sg_return() { return "$1"; }

# PROMPT_COMMAND may have changed since bash began to run it. Spaces differ in BASH_COMMAND.
__sg_is_prompt_command() {
  builtin local __sg_all=";${PROMPT_COMMAND-};${__sg_earlier_prompt_command-};"
  [[ ${__sg_all// /} == *[\;\&\|\(\{$'\n']"${BASH_COMMAND// /}"[\;\&\|\)$'\n']* ]]
}

# The trap keeps the hook out of `set -x`, with standard error on 9.
__sg_check_command() {
  builtin local __sg_send_history='' __sg_line="$BASH_COMMAND" __sg_turn="${__sg_serial-} $BASH_COMMAND"
  builtin local __sg_flags="$-" __sg_status=0 __sg_earlier_entry="$__sg_entry"
  __sg_read_entry
  if [[ $__sg_entry != "$__sg_earlier_entry" ]]; then
    __sg_send_history=yes __sg_turn=$__sg_entry
    [[ $__sg_earlier_entry == unknown ]] || __sg_state=checked __sg_line=''
    [[ $BASH_COMMAND != *'<<'* ]] || __sg_line=$BASH_COMMAND
  fi
  builtin set +x
  __sg_check "kind=$__sg_kind" "plain=${NO_COLOR-}" "line=$__sg_line" 2>&9 || __sg_status=1
  __sg_must_report=1
  [[ $__sg_flags != *x* ]] || builtin set -x
  return "$__sg_status"
}

__sg_read_entry() { __sg_entry=$(HISTTIMEFORMAT='' builtin history 1); }

# Takes the name of the function that calls it, which is empty at the top level.
__sg_at_prompt() {
  builtin local __sg_status="$?"
  [[ ${1-unknown} ]] || __sg_top_depth=${#BASH_SOURCE[@]}
  [[ $__sg_state != refused ]] || builtin shopt -u extdebug
  __sg_state='' __sg_skips=0 __sg_earlier_prompt_command=${PROMPT_COMMAND-}
  __sg_install
  # Ctrl-C in the trap, in a shell that traps INT too, stops bash 3.2 from ever running it again.
  ((++__sg_idle_prompts < 2)) || builtin printf '%s\n' "$__sg_lost" >/dev/tty
  __sg_read_entry
  __sg_report
  [[ $- == *e* ]] || return "$__sg_status"
}

# The hook goes last, after any tool that takes the trap. Twice is enough, where a tool wants that place too.
__sg_join_prompt_command() {
  case ${PROMPT_COMMAND-} in *"$__sg_prompt_hook" | *__sg_arm*__sg_arm*) return ;; esac
  PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}$__sg_prompt_hook
  [[ $__sg_state == refused ]] || __sg_state='' # this prompt may pass without the hook
}

__sg_install() {
  builtin set -T # for subshells, and to see the trap from here
  __sg_join_prompt_command
  # bash-preexec takes the trap at the first prompt, and then runs these.
  [[ -z ${bash_preexec_imported-}${__bp_imported-} || ${precmd_functions[*]-} == *__sg_at_prompt* ]] ||
    precmd_functions+=(__sg_at_prompt)
  builtin eval "builtin set -- $(builtin trap -p DEBUG)"
  [[ ${3-} == "$__sg_trap" ]] || __sg_other_trap=${3-}
  builtin trap "$__sg_trap" DEBUG
}

# When `.` returns, bash puts back any trap from before it. So the start-up lines call this again.
__sg_needs_trap=yes
__sg_install
