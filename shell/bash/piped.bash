# shellcheck disable=SC2016
# Guards a bash that reads its commands from a pipe or a file.
#
# No trap runs before bash redirects a group, so a refused `( … ) > file` would empty the file. The hook
# therefore reads each command itself, checks it, and gives it to `eval`. Bash reads piped-loop.bash instead.
builtin . "$__sg_hooks/bash/read-command.bash"
__sg_kind=sandbox __sg_turn=0 __sg_is_running=yes

# Sets __sg_command to the text that the loop runs next.
__sg_next_command() {
  while builtin :; do
    __sg_read_command 2>/dev/null
    if [[ $__sg_problem ]]; then
      builtin printf '%s\n' "${__sg_problem//"$__sg_hooks/bash/read-command.bash: eval"/$0}" >&2
      __sg_command='builtin exit 2'
    elif [[ -z $__sg_source ]]; then
      __sg_command="builtin exit $__sg_status"
    elif __sg_turn=$((__sg_turn + 1)) && __sg_check kind=sandbox can_ask=yes "line=${__sg_source%$'\n'}"; then
      __sg_wrap_command
    else
      __sg_status=126 __sg_statuses=(126)
      continue
    fi
    return 0
  done
}

# The command sees the $?, $_ and PIPESTATUS of the one before it. `eval` itself must not fail under `set -e`.
__sg_wrap_command() {
  builtin local __sg_one __sg_pipeline=''
  if [[ ${#__sg_statuses[@]} -gt 1 && $__sg_source == *PIPESTATUS* ]]; then
    for __sg_one in "${__sg_statuses[@]}"; do __sg_pipeline+="| (builtin exit $__sg_one) "; done
    __sg_pipeline="${__sg_pipeline#|} && case . in esac;" # which leaves PIPESTATUS alone
  fi
  __sg_command='{ __sg_resume "$__sg_last_word" && builtin : "$__sg_last_word"; '$__sg_pipeline$'} 2>/dev/null\n'
  __sg_command+=$__sg_source
  [[ $__sg_has_ended ]] || __sg_command+='{ __sg_pause "$?" "$_" "${PIPESTATUS[@]}"; } 2>/dev/null'
}

# Takes $?, $_ and PIPESTATUS. Keeps the hook out of `set -a`, `set -v` and `set -x`.
__sg_pause() {
  [[ $__sg_is_running ]] || return 0
  builtin set -- "$-" "$@"
  builtin set +avx
  __sg_is_running='' __sg_own_flags=${1//[^avx]/} __sg_status=$2 __sg_last_word=$3 __sg_statuses=("${@:4}")
}

__sg_resume() {
  __sg_is_running=yes
  [[ -z $__sg_own_flags ]] || builtin set "-$__sg_own_flags"
  return "$__sg_status"
}

if [[ -f /dev/stdin && ${BASH_LINENO[${#BASH_LINENO[@]} - 1]} != 0 ]]; then
  builtin printf '%s\n' 'shellguard: bash has read ahead in this file, so it is not guarded. Use BASH_ENV.' >&2
else
  # The commands move to descriptor 217. `builtin exec` would undo that, and `217<&0` crashes bash 5.2.
  \exec 217>&0 <"$__sg_hooks/bash/piped-loop.bash"
fi
