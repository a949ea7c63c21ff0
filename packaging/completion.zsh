#compdef topo pin measure
# The tools are asked for their options, groups and domains, so the answers fit the installed
# version and this machine.

local tool=${~words[1]} line flag action
local -a specs match mbegin mend

_corewise_groups() {
    compadd -- $($tool -a 2>/dev/null | sed -En 's/^([[:alnum:]_.-]+) +(yes|partly|no) .*/\1/p')
}

_corewise_domain_names() {
    ${tool%${tool:t}}pin -p 2>/dev/null | sed -n 's/^Domain //p'
}

_corewise_domains() {
    compset -P '*@'
    if compset -P '(N|[SDCMKG]<->):'; then
        compadd cores scatter balanced cbalanced
    elif compset -P '[SDCMKG]:'; then
        compadd scatter balanced cbalanced
    else
        compadd -S '' -- $(_corewise_domain_names)
    fi
}

_corewise_placements() {
    _alternative 'auto:placement:(auto)' 'domains:domain:_corewise_domains'
}

_corewise_nodes() {
    compadd all dram hbm nvm cxl gpu spm $(_corewise_domain_names | grep -o '^M[0-9]*')
}

# perf_event belongs to version 2 of cgroups, unless a hierarchy of version 1 has taken it.
_corewise_cgroups() {
    local root=$(awk '$3 == "cgroup" && $4 ~ /perf_event/ { old = $2 } $3 == "cgroup2" { new = $2 }
        END { print old ? old : new }' /proc/mounts)
    compset -P /
    [[ -n $root ]] && _path_files -/ -W $root
}

for line in ${(f)"$($tool --help 2>/dev/null)"}; do
    [[ $line =~ '^  ((-.), |    )(--[a-z-]+)( ([^ ]+)|\[=LIST\])? *(.*)' ]] || continue
    local letter=$match[2] name=$match[3] value=$match[5] help=${match[6]//[][:]/ }
    if [[ $match[4] == '[=LIST]' ]]; then
        action=' '
        [[ $name != --auto ]] || action='_sequence compadd - omp mpi kokkos'
        specs+=("*$name=-[$help]::LIST:$action")
        continue
    fi
    case $value in
    GROUP*) action=_corewise_groups ;;
    EXPR) action=_corewise_domains ;;
    K:N*) action='compadd -S \: N S D C M K G' ;;
    NODES) action=_corewise_nodes ;;
    LAUNCHER) action='(slurm openmpi mpich mvapich intelmpi)' ;;
    PATH) action=_corewise_cgroups ;;
    PID) action=_pids ;;
    'NAME[=VALUE]') action='_parameters -g "*export*"' ;;
    COMMAND) action=_cmdstring ;;
    FOLDER) action=_directories ;;
    FILE* | FIFO*) action=_files ;;
    *) action=' ' ;;
    esac
    [[ $name != --try ]] || action=_corewise_placements
    for flag in ${letter:+$letter${value:++}} $name${value:+=}; do
        specs+=("*${flag}[$help]${value:+:${value//:/ }:$action}")
    done
done

if (( $words[(I)--(report|compare)] )); then
    specs+=('*:result:_files')
elif [[ $service != topo ]]; then
    specs+=('*::program:_normal')
fi
_arguments -s -S -A '-*' $specs
