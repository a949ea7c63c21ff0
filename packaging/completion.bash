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

_corewise_programs() {
    _corewise_offer -c -- "$1"
    compopt -o filenames -o default
}

_corewise_domains() {
    local pin=pin
    [[ $1 != */* ]] || pin=${1%/*}/pin
    "$pin" -p 2>/dev/null | sed -n 's/^Domain //p'
}

# perf_event belongs to version 2 of cgroups, unless a hierarchy of version 1 has taken it.
_corewise_cgroups() {
    local root
    root=$(awk '$3 == "cgroup" && $4 ~ /perf_event/ { old = $2 } $3 == "cgroup2" { new = $2 }
        END { print old ? old : new }' /proc/mounts)
    [[ $root ]] || return
    mapfile -t COMPREPLY < <(cd "$root" && compgen -d -S / -- "${1#/}")
    compopt -o nospace
}

_corewise_value() {
    local tool=$1 option=$2 name=$3 typed=$4 more=''
    [[ $option != --try ]] || more=auto
    case $name in
    GROUP*) _corewise_offer -W "$("$tool" -a 2>/dev/null |
        sed -En 's/^([[:alnum:]_.-]+) +(yes|partly|no) .*/\1/p')" -- "$typed" ;;
    EXPR)
        _corewise_offer -W "$more $(_corewise_domains "$tool")" -- "$typed"
        [[ ${COMPREPLY[*]} == auto ]] || compopt -o nospace
        ;;
    K:N*)
        _corewise_offer -S : -W 'N S D C M K G' -- "$typed"
        compopt -o nospace
        ;;
    NODES) _corewise_offer -W "all dram hbm nvm cxl gpu spm
        $(_corewise_domains "$tool" | grep -o '^M[0-9]*')" -- "$typed" ;;
    LAUNCHER) _corewise_offer -W 'slurm openmpi mpich mvapich intelmpi' -- "$typed" ;;
    PATH) _corewise_cgroups "$typed" ;;
    'NAME[=VALUE]') _corewise_offer -e -- "$typed" ;;
    COMMAND) _corewise_programs "$typed" ;;
    FOLDER) compopt -o dirnames ;;
    PID) _corewise_offer -W "$(cd /proc && echo [0-9]*)" -- "$typed" ;;
    FILE* | FIFO*) compopt -o default ;;
    esac
}

_corewise() {
    local tool=${1/#\~/$HOME} typed=$2 help word option='' value='' reads_files='' i
    help=$("$tool" --help 2>/dev/null)
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        # Bash splits --cpus=S0:1 into five words.
        if [[ $word == = && $value ]]; then
            continue
        elif [[ $word == --report || $word == --compare ]]; then
            reads_files=yes
        elif [[ $word == [:=@] ]]; then
            value=REST
        elif [[ $value ]]; then
            value=
        elif [[ $word == -* ]]; then
            option=$word
            value=$(_corewise_value_name "$help" "$word")
        elif [[ $reads_files ]]; then
            continue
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
    elif [[ $before =~ \ --auto=([a-z]+,)*[a-z]*$ ]]; then
        _corewise_offer -P "${typed%"${typed##*,}"}" -W 'omp mpi kokkos' -- "${typed##*,}"
    elif [[ $value ]]; then
        _corewise_value "$tool" "$option" "$value" "$typed"
    elif [[ $typed == -* || $tool == *topo ]]; then
        _corewise_offer -W "$(sed -En 's/^  (-., |    )(--[a-z-]+).*/\2/p' <<<"$help")" -- "$typed"
    elif [[ $reads_files ]]; then
        compopt -o default
    else
        _corewise_programs "$typed"
    fi
}

complete -F _corewise topo pin measure
