# shellcheck shell=bash
# Completion for topo, pin and measure. The tools are asked for their options, groups and domains,
# so the answers fit the installed version and this machine.

# The name of an option's value in the help, such as FILE; nothing for a flag.
_corewise_value_name() {
    [[ $2 =~ ^--?[[:alnum:]-]+$ ]] &&
        sed -En "s/^  ($2, --[a-z-]+|(-., |    )$2) ([^ ]+).*/\\3/p" <<<"$1"
}

_corewise_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

_corewise_value() {
    local tool=$1 name=$2 typed=$3 pin=pin
    [[ $tool != */* ]] || pin=${tool%/*}/pin
    case $name in
    GROUP*) _corewise_offer -W "$("$tool" -a 2>/dev/null |
        sed -En 's/^([[:alnum:]_.-]+) +(yes|partly|no) .*/\1/p')" -- "$typed" ;;
    EXPR)
        _corewise_offer -W "$("$pin" -p 2>/dev/null | sed -n 's/^Domain //p')" -- "$typed"
        compopt -o nospace
        ;;
    PID) _corewise_offer -W "$(cd /proc && echo [0-9]*)" -- "$typed" ;;
    FILE*) compopt -o default ;;
    esac
}

_corewise() {
    local tool=${1/#\~/$HOME} typed=$2 help word value='' i
    help=$("$tool" --help 2>/dev/null)
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        # Bash splits --cpus=S0:1 into five words.
        if [[ $word == = && $value ]]; then
            continue
        elif [[ $word == [:=@] ]]; then
            value=REST
        elif [[ $value ]]; then
            value=
        elif [[ $word == -* ]]; then
            value=$(_corewise_value_name "$help" "$word")
        elif declare -F _command_offset >/dev/null; then
            _command_offset "$i" # the rest is the program's own command line
            return
        else
            compopt -o default
            return
        fi
    done
    local before=${COMP_LINE:0:COMP_POINT}
    if [[ $before =~ [\ =@](N|[SDCMKG][0-9]+):[a-z]+$ ]]; then
        _corewise_offer -W 'cores scatter balanced cbalanced' -- "$typed"
    elif [[ $before =~ [\ =@][SDCMKG]:[a-z]+$ ]]; then
        _corewise_offer -W 'scatter balanced cbalanced' -- "$typed"
    elif [[ $value ]]; then
        _corewise_value "$tool" "$value" "$typed"
    elif [[ $typed == -* || $tool == *topo ]]; then
        _corewise_offer -W "$(sed -En 's/^  (-., |    )(--[a-z-]+).*/\2/p' <<<"$help")" -- "$typed"
    else
        _corewise_offer -c -- "$typed"
        compopt -o filenames -o default
    fi
}

complete -F _corewise topo pin measure
