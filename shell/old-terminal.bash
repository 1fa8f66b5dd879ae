# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2154,SC2034
# Guards an interactive bash older than 4.4, such as the 3.2 that macOS ships.
builtin . "$__sg_hooks/stepwise.bash"
__sg_shortest_wait=1 # `read -t` takes whole seconds
__sg_arm=__sg_at_prompt

__sg_mark_history() {
  [[ -n $__sg_line_checked ]] || __sg_mark=$(HISTTIMEFORMAT='' builtin history 1)
}

# PROMPT_COMMAND's own commands go unchecked, from the first of these functions to the second.
__sg_before_prompt() { return "$?"; }
__sg_at_prompt() { return "$?"; }

__sg_before_command() {
  case $BASH_COMMAND in
    __sg_before_prompt) __sg_typing='' ;;
    __sg_at_prompt)
      __sg_typing=yes __sg_line_checked=''
      __sg_mark_history
      ;;
    'return "$?"') ;;
    *) [[ -z ${__sg_typing-} || -n ${COMP_LINE-} ]] || __sg_check_step ;;
  esac
  return 0
}

__sg_install() {
  [[ ${PROMPT_COMMAND-} == *__sg_at_prompt* ]] ||
    PROMPT_COMMAND=__sg_before_prompt$'\n'${PROMPT_COMMAND-}$'\n'__sg_at_prompt
  builtin export -n PROMPT_COMMAND
  __sg_trap_commands __sg_before_command
}

builtin printf '%s\n' "shellguard: bash $BASH_VERSION is too old for the full hook. A line that history" \
  'skips is checked one command at a time. bash 4.4 or later, or zsh, has no such limit.' >&2
__sg_install
