# Reads one whole command from standard input, and not a byte more: the rest may be that command's input.
__sg_has_ended=''

# Sets __sg_source, which is empty at the end of the input, and __sg_problem to any syntax error.
__sg_read_command() {
  builtin local LC_ALL=C __sg_row __sg_rows=0 __sg_closer='*' # bytes, and bash's messages in English
  __sg_source='' __sg_problem=''
  while [[ -z $__sg_has_ended ]]; do
    __sg_read_row
    [[ $__sg_source || ${__sg_row%%#*} == *[![:blank:]]* ]] || continue
    [[ $__sg_has_ended && -z $__sg_row ]] || __sg_source+=$__sg_row$'\n'
    __sg_rows=$((__sg_rows + 1))
    # Parsing after every row would take quadratic time. With no more input waiting, it always parses.
    # shellcheck disable=SC2053
    [[ $__sg_row != $__sg_closer && -z $__sg_has_ended ]] && builtin read -r -t 0 && continue
    __sg_needs_more || return 0
  done
  [[ $__sg_problem != *'warning: here-document'* || $__sg_problem == *'syntax error'* ]] || __sg_problem=''
}

__sg_read_row() {
  builtin local __sg_part
  __sg_row=''
  until IFS='' builtin read -r __sg_part; do
    (($? > 128)) || { __sg_has_ended=yes && break; } # TMOUT or a signal is no end
    __sg_row+=$__sg_part
  done
  __sg_row+=$__sg_part
}

# Succeeds if __sg_source stops in the middle of a command. Sets __sg_closer to a pattern for the rows that can end it.
__sg_needs_more() {
  __sg_problem=$(__sg_parse "$__sg_source") __sg_closer='*'
  case $__sg_problem in
    *'unexpected token `EOF'* | *$'unexpected token `\377'*) ;; # inside [[ ]]
    *'syntax error near'*) return 1 ;;
    *'delimited by end-of-file (wanted `'*)
      __sg_closer=${__sg_problem#*\(wanted \`}
      __sg_closer="*${__sg_closer%%[^[:alnum:]_]*}*"
      ;;
    *'unexpected EOF while looking for matching `'[\"\']*) __sg_closer="*[\"']*" ;;
    *'unexpected end of file'* | *'unexpected EOF'*) ((__sg_rows < 50)) || __sg_closer=$'[! \t]*' ;;
    '' | *warning:*)
      # A row that starts with && parses only after a backslash, or inside a here-document.
      __sg_problem=''
      [[ $__sg_source == *'<<'* || $__sg_row == *\\ ]] && [[ $(__sg_parse "$__sg_source&& :") != *'syntax error'* ]]
      ;;
    *) return 1 ;;
  esac
}

# Prints bash's complaints, and runs nothing. It needs a subshell, since `set -n` cannot be undone.
__sg_parse() {
  builtin eval $'builtin set -n\n'"$1" 2>&1
}
