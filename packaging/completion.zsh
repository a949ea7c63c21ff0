#compdef topo pin measure
# The tools are asked for their options, groups and domains, so the answers fit the installed
# version and this machine.

local tool=${~words[1]} line flag action
local -a specs match mbegin mend

_corewise_groups() {
    compadd -- $($tool -a 2>/dev/null | sed -En 's/^([[:alnum:]_.-]+) +(yes|partly|no) .*/\1/p')
}

_corewise_domains() {
    compset -P '*@'
    if compset -P '(N|[SDCMKG]<->):'; then
        compadd cores scatter balanced cbalanced
    elif compset -P '[SDCMKG]:'; then
        compadd scatter balanced cbalanced
    else
        compadd -S '' -- $(${tool%${tool:t}}pin -p 2>/dev/null | sed -n 's/^Domain //p')
    fi
}

for line in ${(f)"$($tool --help 2>/dev/null)"}; do
    [[ $line =~ '^  ((-.), |    )(--[a-z-]+)( ([^ ]+))? *(.*)' ]] || continue
    local letter=$match[2] name=$match[3] value=$match[5] help=${match[6]//[][:]/ }
    case $value in
    GROUP*) action=_corewise_groups ;;
    EXPR) action=_corewise_domains ;;
    FILE*) action=_files ;;
    *) action=' ' ;;
    esac
    for flag in ${letter:+$letter${value:++}} $name${value:+=}; do
        specs+=("*${flag}[$help]${value:+:${value//:/ }:$action}")
    done
done

[[ $service == topo ]] || specs+=('*::program:_normal')
_arguments -s -S -A '-*' $specs
