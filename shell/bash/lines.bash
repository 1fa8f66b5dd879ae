# Loads the hook for a long-lived bash.

# While BASH_ENV is read, only the command line tells a script from a shell that reads standard input.
__sg_reads_commands() {
  [[ $- != *s* ]] || return 0
  [[ -p /dev/stdin || -S /dev/stdin || -f /dev/stdin ]] || return 1
  builtin local __sg_word __sg_words __sg_earlier=-o
  __sg_words=()
  if [[ -r /proc/$$/cmdline ]]; then
    while IFS='' builtin read -r -d '' __sg_word; do __sg_words+=("$__sg_word"); done </proc/$$/cmdline
  else
    IFS=' ' builtin read -r -a __sg_words <<<"$(builtin command -p ps -o args= -p $$)"
  fi
  for __sg_word in "${__sg_words[@]}"; do
    case $__sg_earlier in
      --rcfile | --init-file | [-+][oO] | [-+][!-]*[oO]) ;; # this word is the option's value
      *) [[ $__sg_word == [-+]* ]] || return 1 ;;
    esac
    __sg_earlier=$__sg_word
  done
}

if [[ $- == *i* ]] || __sg_reads_commands; then
  __sg_loaded='' __sg_hooks=$SHELLGUARD_HOOKS __sg_shell=$$.$RANDOM
  builtin . "$__sg_hooks/common/follow-up.sh"
  if [[ $- != *i* ]]; then
    builtin . "$__sg_hooks/bash/piped.bash"
  elif ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
    builtin . "$__sg_hooks/bash/terminal.bash"
  else
    builtin . "$__sg_hooks/bash/old-terminal.bash"
  fi
fi
