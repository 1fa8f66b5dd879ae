# shellcheck shell=bash disable=SC2154
# Prints the request, in the format that shellguard/daemon/wire.py describes.
builtin printf '%s\0' "$__sg_nonce" "pid=$$" "shell=${__sg_shell-}" "turn=${__sg_turn-}" \
  "hooks=$__sg_hooks" "cwd=${PWD-}" "env=HOME=${HOME-}" "env=TMPDIR=${TMPDIR-}" \
  "env=XDG_CONFIG_HOME=${XDG_CONFIG_HOME-}" "env=XDG_DATA_HOME=${XDG_DATA_HOME-}" \
  "env=XDG_STATE_HOME=${XDG_STATE_HOME-}" "env=SHELLGUARD_MODE=${SHELLGUARD_MODE-}" \
  "env=SHELLGUARD_JUDGE=${SHELLGUARD_JUDGE-}" "env=SHELLGUARD_JUDGE_URL=${SHELLGUARD_JUDGE_URL-}" \
  "env=SHELLGUARD_GGUF=${SHELLGUARD_GGUF-}" "env=SHELLGUARD_ALLOWLIST=${SHELLGUARD_ALLOWLIST-}" \
  "${__sg_fields[@]}"
builtin printf functions=
if [[ -n ${ZSH_VERSION-} ]]; then
  builtin typeset +fm '[^_]*'
  builtin printf '\0dialect=zsh\0aliases='
  [[ -n ${__sg_aliases_expanded-} ]] || builtin alias
else
  builtin compgen -A function -X '_*' || builtin enable compgen || builtin declare -F # a minimal bash has none
  ! builtin shopt -q expand_aliases || { builtin printf '\0aliases=' && builtin alias; }
fi
[[ -z ${__sg_send_history-}${__sg_wanted-} ]] || __sg_write_extras
builtin printf '\0end\0' || builtin :
