builtin printf 'dialect=zsh\0functions='
builtin typeset +fm '[^_]*'
[[ -n ${__sg_aliases_expanded-} ]] || { builtin printf '\0aliases=' && builtin alias }
