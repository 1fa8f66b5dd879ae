# shellcheck disable=SC2016
# Guards an interactive bash 4.4 or later.
#
# Enter captures the text, since history can skip a line. PS0, which bash expands between reading a
# command and running it, checks that text in a subshell. A signal then makes the shell drop the command.
# The subshell costs as much as the check, so Enter first asks whether the line can do without it.
builtin . "$__sg_hooks/common/terminal.sh"
__sg_turn=0 __sg_capture='' __sg_history_number=''
__sg_stage=1 # 0: reading further lines of a command; 1: at a new prompt; 2: a command has been read
__sg_arm=__sg_at_prompt __sg_restore=''
__sg_is_cleared=0 __sg_was_seen=1 __sg_command_number='' __sg_if_cleared=([1]='')

# Both do nothing in a child shell that inherits them without the hook. ${name:x=1,0:0} assigns, and
# expands to nothing; __sg_if_cleared has no element 0, so the subshell runs only for a line not cleared.
__sg_prompt_hook='{ "${__sg_arm-:}"; } 2>/dev/null'
__sg_line_hook='${__sg_arm+${__sg_arm:__sg_stage=2,__sg_was_seen=1,0:0}'
__sg_line_hook+='${__sg_if_cleared[__sg_is_cleared]-${__sg_arm:__sg_must_report=1,0:0}'
__sg_line_hook+='$({ builtin set +x; } 2>/dev/null; __sg_before_line \! \#)}${__sg_arm:__sg_is_cleared=0,0:0}}'

# Takes the history number and the command number.
__sg_before_line() {
  builtin set +eu
  # Writing to a closed output fails only if there is a trap to print. bash 4.4 exits if a trap interrupts it.
  __sg_signal=INT
  ((BASH_VERSINFO[0] < 5)) || ((__sg_stage != 2)) || builtin trap -p INT >&- 2>&- || __sg_signal=URG
  builtin trap 'builtin kill "-$__sg_signal" "$$"' EXIT
  builtin trap 'builtin exit' QUIT
  # Ctrl-C has reached the shell too, and a second interrupt would hit the next line.
  builtin trap '[[ $__sg_signal == URG ]] || builtin trap - EXIT; builtin exit' INT
  builtin local __sg_line="$__sg_capture" __sg_expanded
  if [[ $- == *H* && ($__sg_line == *!* || $__sg_line == ^*) ]]; then
    __sg_expanded=$(builtin history -p -- "$__sg_line" 2>/dev/null) && __sg_line=$__sg_expanded
  fi
  if [[ -z $__sg_line ]]; then
    __sg_turn=command.$2 __sg_send_history=yes
  elif [[ $1 != "$__sg_history_number" ]] && builtin shopt -q cmdhist; then
    __sg_send_history=yes
  fi
  __sg_check "kind=$__sg_kind" "plain=$NO_COLOR" "line=$__sg_line" && builtin trap - EXIT
} >&2

# An interrupt drops the command, but not while the user traps it. The prompt puts their trap back.
__sg_lift_trap() {
  ((__sg_stage == 2)) && __sg_stage=1 __sg_restore=$(builtin trap -p INT) && builtin trap - INT
}

__sg_capture_line() {
  __sg_is_cleared=0
  if ((__sg_stage)); then
    __sg_join_prompt_command
    __sg_capture=$READLINE_LINE __sg_turn=$((__sg_turn + 1)) __sg_stage=0
    __sg_ask_early || builtin :
    # By now bash holds a pointer to the old PS0. An empty line before the text makes it look again.
    [[ ${PS0-} == *"$__sg_line_hook" ]] || { __sg_join_ps0 && READLINE_LINE=$'\n'$READLINE_LINE; }
  else
    __sg_capture+=$'\n'$READLINE_LINE
  fi
}

# Not for text that history may expand or that may go on, nor where a trap would keep Ctrl-C from the line.
__sg_ask_early() {
  case $READLINE_LINE in '' | *'!'[!\ =]* | ^* | *'<<'* | *\\) return ;; esac
  builtin trap -p INT >&- 2>&- || return
  # Listing hundreds of functions takes as long as the check, so the reply names the few that matter.
  builtin local __sg_omits_functions=yes
  __sg_fields=("kind=$__sg_kind" early=yes "line=$__sg_capture") __sg_wanted=''
  while builtin :; do
    __sg_exchange
    case $__sg_verb in
      allow) break ;;
      unless) __sg_has_any_function "$__sg_text " >/dev/null || break ;;
      want) ;;
      *) return ;;
    esac
    __sg_wanted+="$__sg_text "
  done
  __sg_is_cleared=1
  [[ $__sg_text$__sg_wanted != *report=* ]] || __sg_must_report=1
}

# Takes "function=NAME " items.
__sg_has_any_function() {
  builtin local __sg_rest="$1"
  while [[ -n $__sg_rest ]]; do
    __sg_rest=${__sg_rest#*=}
    ! builtin declare -F -- "${__sg_rest%% *}" || return 0
    __sg_rest=${__sg_rest#* }
  done
  return 1
}

__sg_at_prompt() {
  builtin local __sg_status="$?" __sg_escape='\!' __sg_earlier_number="$__sg_command_number"
  __sg_stage=1 __sg_is_cleared=0 __sg_history_number=${__sg_escape@P}
  __sg_escape='\#' __sg_command_number=${__sg_escape@P}
  if ((!__sg_was_seen)) && [[ $__sg_command_number != "$__sg_earlier_number" ]]; then
    builtin printf '%s\n' 'shellguard: that line ran unchecked, as the hook was taken out of PS0.' >/dev/tty
  fi
  __sg_was_seen=0
  # A key that skips Enter, as in atuin, must not inherit this text. Before 5.1, more of a paste may follow.
  ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)) || __sg_capture=''
  __sg_join_ps0
  builtin trap '! __sg_lift_trap 2>/dev/null || builtin kill -INT "$$"' URG
  builtin eval "$__sg_restore"
  __sg_restore=''
  __sg_report
  [[ $- == *e* ]] || return "$__sg_status"
}

# The hook goes last, since a later $(…) would swallow its signal.
__sg_join_ps0() {
  builtin shopt -s promptvars
  [[ ${PS0-} == *"$__sg_line_hook" ]] || builtin printf -v PS0 %s "${PS0+${PS0//"$__sg_line_hook"/}}$__sg_line_hook"
}

# The hook goes last, so that the user's own commands see the line's $? and PIPESTATUS.
__sg_join_prompt_command() {
  if [[ -n ${bash_preexec_imported-}${__bp_imported-} ]]; then
    [[ ${precmd_functions[*]-} == *__sg_at_prompt* ]] || precmd_functions+=(__sg_at_prompt)
  elif [[ ${PROMPT_COMMAND[*]-} != *__sg_arm* ]]; then
    # shellcheck disable=SC2128,SC2178
    PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}$__sg_prompt_hook
  fi
}

__sg_install() {
  __sg_join_prompt_command
  __sg_at_prompt || builtin :
}

# Passing "$_" leaves $_ as it was. Only a simple command parses in the middle of another.
for __sg_keymap in emacs vi-insert vi-command; do
  builtin bind -m "$__sg_keymap" -x '"\C-^": __sg_capture_line "$_" 2>/dev/null'
  builtin bind -m "$__sg_keymap" '"\C-x\C-]a": accept-line' '"\C-m": "\C-^\C-x\C-]a"' '"\C-j": "\C-^\C-x\C-]a"'
done 2>/dev/null || builtin :
builtin bind -m emacs '"\C-x\C-]o": operate-and-get-next' '"\C-o": "\C-^\C-x\C-]o"' 2>/dev/null || builtin :
__sg_install
