# Guards an interactive bash older than 4.4, such as the 3.2 that macOS ships.
builtin . "$__sg_hooks/common/terminal.sh"
builtin . "$__sg_hooks/bash/stepwise.bash"
__sg_shortest_wait=1 # `read -t` takes whole seconds
__sg_arm=__sg_at_prompt __sg_phase=prompt

# These two stand first and last in PROMPT_COMMAND, whose own commands go unchecked.
__sg_before_prompt() { return "$?"; }
__sg_at_prompt() { return "$?"; }

# Under extdebug, failing skips the command.
__sg_before_command() {
  case $__sg_phase:$BASH_COMMAND in
    refused:__sg_before_prompt) builtin shopt -u extdebug && builtin set -T && __sg_phase=prompt ;;
    *:__sg_before_prompt) __sg_phase=prompt ;;
    *:__sg_at_prompt) __sg_phase=line __sg_line_checked='' && __sg_mark_history ;;
    line:'return "$?"') ;;
    line:*) [[ -n ${COMP_LINE-} ]] || __sg_check_step || { __sg_phase=refused && builtin shopt -s extdebug; } ;;
  esac
  [[ $__sg_phase != refused ]]
}

__sg_mark_history() {
  [[ -n $__sg_line_checked ]] || __sg_mark=$(HISTTIMEFORMAT='' builtin history 1)
}

__sg_install() {
  [[ ${PROMPT_COMMAND-} == *__sg_at_prompt* ]] ||
    PROMPT_COMMAND=__sg_before_prompt$'\n'${PROMPT_COMMAND-}$'\n'__sg_at_prompt
  builtin export -n PROMPT_COMMAND
  builtin set -T
  # A skipped command counts as a success, so a refused loop would never end. Passing "$_" keeps $_.
  builtin trap '{ __sg_before_command "$_" || ! builtin break 999; } 9>&2 2>/dev/null' DEBUG
}

builtin printf '%s\n' "shellguard: bash $BASH_VERSION is too old for the full hook. A line that history" \
  'skips is checked one command at a time. bash 4.4 or later, or zsh, has no such limit.' >&2
__sg_install
