# Checks from the DEBUG trap, for a bash that shows no PS0.
#
# The trap sees one simple command at a time, but history holds the whole line. So the line is checked
# before its first command, and single commands only when history has missed it. The file that loads
# this one defines __sg_mark_history, which sets __sg_mark to something that changes with each entry.
__sg_mark='' __sg_line_checked=''

# Succeeds if the command may run. The trap keeps the hook out of `set -x`, with standard error on 9.
__sg_check_step() {
  builtin local __sg_send_history='' __sg_line='' __sg_turn __sg_last_mark="$__sg_mark"
  builtin local __sg_flags="$-" __sg_status=0
  __sg_mark_history
  if [[ $__sg_mark != "$__sg_last_mark" ]]; then
    __sg_line_checked=yes __sg_send_history=yes __sg_turn=$__sg_mark
  elif [[ -z $__sg_line_checked ]]; then
    __sg_line=$BASH_COMMAND __sg_turn="${__sg_serial-} $BASH_COMMAND"
  else
    return 0
  fi
  builtin set +x
  __sg_check "kind=$__sg_kind" "plain=${NO_COLOR-}" "line=$__sg_line" 2>&9 || __sg_status=1
  [[ $__sg_flags != *x* ]] || builtin set -x
  return "$__sg_status"
}
