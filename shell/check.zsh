# What exchange.sh needs from zsh.
builtin . "$__sg_hooks/exchange.sh"

__sg_describe_shell() {
  builtin printf 'dialect=zsh\0functions='
  if [[ -o interactive ]]; then builtin print -rl -- ${(k)functions[(I)[^_]*]}; else builtin typeset +f; fi
  builtin printf '\0aliases='
  [[ -n ${__sg_aliases_expanded-} ]] || builtin alias
  builtin printf '\0'
}

__sg_list_exported() { builtin print -rl -- ${(k)parameters[(R)*export*]} }
