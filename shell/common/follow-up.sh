# All that can follow a reply other than "allow", for bash and zsh.
__sg_python=${SHELLGUARD_PYTHON-} __sg_wanted=''
[[ ${BASH_VERSION-} != 3.* ]] || __sg_shortest_wait=1 # there, `read -t` takes whole seconds

# Takes a request's KEY=VALUE fields. Succeeds if the line may run.
__sg_check() {
  __sg_fields=("$@") __sg_wanted=''
  __sg_exchange
  __sg_follow_up
}

# A long-lived shell can outlast the hook's files.
__sg_exchange() {
  __sg_verb=down
  [[ ! -r $__sg_hooks/exchange.sh ]] || builtin . "$__sg_hooks/exchange.sh"
}

# Acts on the reply to __sg_fields. Succeeds if the line may run.
__sg_follow_up() {
  while [[ -z ${__sg_interrupted-} ]]; do
    [[ $__sg_verb != down ]] || __sg_fall_back
    case $__sg_verb in
      allow) return 0 ;;
      want)
        __sg_wanted+="$__sg_text "
        __sg_exchange
        ;;
      print)
        builtin printf %b "$__sg_text"
        __sg_has_printed=yes
        return 0
        ;;
      ask)
        builtin typeset -f __sg_read_answer >/dev/null || builtin . "$__sg_hooks/common/card.sh"
        __sg_fields=(kind=answer "answer=$(__sg_read_answer "$__sg_text")") __sg_wanted=''
        __sg_exchange
        ;;
      refuse)
        [[ -z $__sg_text ]] || builtin printf '%b\n' "$__sg_text" >&2
        return 1
        ;;
      *)
        [[ -z ${__sg_interrupted-} ]] && __sg_unreachable
        return "$?"
        ;;
    esac
  done
  return 1
}

# Writes bash's last history entry, and the live values that the daemon asked for by their plain names.
__sg_write_extras() {
  [[ -z ${__sg_send_history-} ]] || { builtin printf '\0history=' && HISTTIMEFORMAT='' builtin history 1; }
  builtin local __sg_rest="$__sg_wanted" __sg_item __sg_name
  while [[ -n $__sg_rest ]]; do
    __sg_item=${__sg_rest%% *} __sg_rest=${__sg_rest#* }
    __sg_name=${__sg_item#*=}
    builtin printf '\0%s' "$__sg_item"
    case $__sg_item in
      variable=*)
        builtin eval "[[ -z \${${__sg_name}+set} ]] || builtin printf '\\0value=%s' \"\${${__sg_name}[@]}\""
        ;;
      function=*) builtin printf '\0value=' && builtin typeset -f -- "$__sg_name" ;;
      exported=) builtin printf '\0value=' && __sg_list_exported ;;
    esac
  done
}

__sg_list_exported() {
  if [[ -n ${ZSH_VERSION-} ]]; then builtin typeset +x; else builtin compgen -e; fi
}

# -E and -P keep PYTHONPATH and the current folder out of the checker's imports.
__sg_run_fallback() {
  [[ -x $__sg_python ]] && "$__sg_python" -E -P -X utf8 -m shellguard.daemon.fallback
}

# Fails while another shell is starting the daemon. Python removes the claim.
__sg_claim_start() (
  builtin set -C +e
  builtin umask 077
  builtin local __sg_starter=''
  [[ -x $__sg_python && -n ${__sg_folder-} ]] || builtin exit 0
  [[ -e $__sg_folder ]] || { [[ -O ${__sg_folder%/*} || -k ${__sg_folder%/*} ]] && /bin/mkdir "$__sg_folder"; }
  [[ -O $__sg_folder && ! -L $__sg_folder ]] || builtin exit 0
  { builtin printf '%s\n' "$$" || builtin :; } >"$__sg_folder/starter" && builtin exit 0 # also on a full disk
  builtin read -r __sg_starter <"$__sg_folder/starter"
  [[ -e $__sg_folder/starter && -z $__sg_starter ]] && builtin exit 1 # it is being written
  ! builtin kill -0 "$__sg_starter"
) 2>/dev/null

# Has Python restart the daemon and deliver the request, or else judge the line by itself.
__sg_fall_back() {
  builtin local __sg_nonce __sg_reply __sg_waits=0
  # Of many shells at once, one starts Python. The others try again for up to ten seconds.
  until __sg_claim_start || ((++__sg_waits > 50)); do
    /bin/sleep 0.2 || builtin break
    __sg_exchange
    [[ $__sg_verb == down ]] || return 0
  done
  __sg_nonce=fallback.$$
  __sg_reply=$(builtin . "$__sg_hooks/request.sh" 2>/dev/null | __sg_run_fallback)
  [[ $__sg_reply == "$__sg_nonce "* ]] || return 0
  __sg_reply=${__sg_reply#* }
  __sg_verb=${__sg_reply%% *} __sg_text=${__sg_reply#* }
}

# With no checker at all, the mode decides.
__sg_unreachable() {
  builtin local __sg_problem='shellguard: the checker cannot be reached' IFS=' '
  case ${__sg_fields[*]} in 'kind=answer answer='[YyAa]) return 0 ;; kind=answer*) return 1 ;; esac
  if ! __sg_config_is_strict; then
    case ${SHELLGUARD_MODE-} in
      [Oo][Ff][Ff] | 0 | [Ff][Aa][Ll][Ss][Ee] | [Nn][Oo]) return 0 ;;
      '' | [Oo][Nn] | [Ww][Aa][Tt][Cc][Hh])
        builtin printf '%s\n' "$__sg_problem, so this line runs unchecked. Try: shellguard doctor" >&2
        return 0
        ;;
    esac
  fi
  if [[ ${__sg_kind-} == terminal && ${SHELLGUARD_PROMPT-} != [Nn]* ]]; then
    [[ $(__sg_read_answer "$__sg_problem. Run this line unchecked? [y/N]") == [Yy] ]]
  else
    builtin printf '%s\n' "$__sg_problem, so this line is refused. A person can run: shellguard doctor" >&2
    return 1
  fi
}

__sg_config_is_strict() {
  builtin local __sg_place="${XDG_CONFIG_HOME-}"
  [[ $__sg_place == /* ]] || __sg_place=${HOME-}/.config
  __sg_sets_strict_mode "$__sg_place/shellguard/config.toml" && return 0
  __sg_sets_strict_mode /etc/shellguard/config.toml && return 0
  __sg_place=${PWD-}/
  while [[ $__sg_place == */* ]]; do
    __sg_place=${__sg_place%/*}
    __sg_sets_strict_mode "$__sg_place/.shellguard.toml" && return 0
  done
  return 1
}

__sg_sets_strict_mode() {
  builtin local __sg_setting
  [[ -f $1 && -r $1 ]] || return 1
  while IFS='' builtin read -r __sg_setting || [[ -n $__sg_setting ]]; do
    case ${__sg_setting%%\#*} in
      *mode*=*[Ss][Tt][Rr][Ii][Cc][Tt]* | *mode*=*[Gg][Uu][Aa][Rr][Dd][Ee][Dd]*) return 0 ;;
    esac
  done <"$1"
  return 1
}
