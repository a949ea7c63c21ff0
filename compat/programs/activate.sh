# shellcheck shell=bash
# Source this in bash or zsh to put Corewise's stand-ins for LIKWID and PAPI first on the paths.
corewise_compat=$(dirname "$(realpath "${BASH_SOURCE[0]:-$0}")")
export PATH="$corewise_compat/bin${PATH:+:$PATH}"
export LD_LIBRARY_PATH="$corewise_compat/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export LIBRARY_PATH="$corewise_compat/lib${LIBRARY_PATH:+:$LIBRARY_PATH}"
export CPATH="$corewise_compat/include${CPATH:+:$CPATH}"
export CMAKE_PREFIX_PATH="$corewise_compat${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
export PKG_CONFIG_PATH="$corewise_compat/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
export LIKWID_INC="-I$corewise_compat/include" LIKWID_LIB="-L$corewise_compat/lib"
unset corewise_compat
