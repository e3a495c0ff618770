# Bash completion for tosacheck. It reads commands, options and values from the program's --help.
# shellcheck shell=bash

# The helpers share the local variables of _tosacheck.

_tosacheck_offer() {
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -P "${2-}" -W "$1" -- "${word#"${2-}"}")
}

# Unless a name was offered, bash itself completes the path, which also sees to quoting.
_tosacheck_offer_files() {
    if ((${#COMPREPLY[@]} == 0)); then
        compopt -o default
    elif compgen -f -- "$word" >/dev/null; then
        compopt -o filenames
        mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$word")
    fi
}

# The first column of the help's table.
_tosacheck_terms() {
    sed -nE "s/^  ($1)( [^ ]+)?  .*/\1/p" <<<"$help"
}

_tosacheck_offer_value() {
    local kind=$1 description=$2
    case $kind in
    B)
        _tosacheck_offer "$("$program" backends 2>/dev/null | awk '$2 == "available" { print $1 }')"
        [[ $description != *'default: all'* ]] || _tosacheck_offer all
        _tosacheck_offer_files
        ;;
    V) _tosacheck_offer "$(grep -oE '[0-9]+\.[0-9]+' <<<"$description")" ;;
    *'|'*) _tosacheck_offer "${kind//|/ }" ;;
    *,*) _tosacheck_offer "${kind//,/ }" "${word%"${word##*,}"}" ;;
    DIR) compopt -o dirnames ;;
    NAME=FILE*) [[ $has_name == no ]] || _tosacheck_offer_files ;;
    NAME=VALUE)
        compopt -o nospace
        [[ $has_name == yes ]] || _tosacheck_offer "$("$program" --help | grep -oE '^  [a-z-]+=')"
        ;;
    FILE | PATH | *.json) _tosacheck_offer_files ;;
    esac
}

_tosacheck_offer_operand() {
    local usage=${help%%$'\n'*}
    if [[ $usage == *SUITE* ]]; then
        _tosacheck_offer "$("$program" test --help |
            sed -nE 's/,//g; s/^SUITE is (.*) or a YAML file.*/\1/p')"
    fi
    [[ ${usage%' [OPTION]...'} != *[[:upper:]]* ]] || _tosacheck_offer_files
}

_tosacheck() {
    local program=${1/#\~\//$HOME/} word=$2 help depth=1
    COMPREPLY=()

    help=$("$program" --help 2>/dev/null) || return 0
    while [[ ${help%%$'\n'*} == *' COMMAND '* ]]; do
        if ((depth == COMP_CWORD)); then
            _tosacheck_offer "$(_tosacheck_terms '[a-z0-9-]+')"
            [[ $word != -* ]] || _tosacheck_offer --help
            [[ $word != -* || $depth != 1 ]] || _tosacheck_offer --version
            return 0
        fi
        # A flag of Arm's model would take --help for its value, and run.
        if [[ ${COMP_WORDS[depth]} == -* ]]; then
            _tosacheck_offer_files
            return 0
        fi
        help=$("$program" "${COMP_WORDS[@]:1:depth}" --help 2>/dev/null) || return 0
        ((depth++))
    done

    # Bash splits --option=value and NAME=VALUE at the equals sign.
    local before=$((COMP_CWORD - 1)) has_name=no
    [[ ${COMP_WORDS[before]} != = ]] || ((before--))
    if [[ ${COMP_WORDS[before + 1]} == = && ${COMP_WORDS[before]} != --* ]]; then
        has_name=yes
        ((before--))
        [[ ${COMP_WORDS[before]} != = ]] || ((before--))
    fi

    if [[ $help =~ $'\n  '"${COMP_WORDS[before]}"' '([^ ]+)'  '([^$'\n']*) ]]; then
        _tosacheck_offer_value "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
    elif [[ $word == -* ]]; then
        _tosacheck_offer "$(_tosacheck_terms '--[a-z0-9-]+') --help"
    else
        _tosacheck_offer_operand
    fi
    return 0
}

complete -F _tosacheck tosacheck
