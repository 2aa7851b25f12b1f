# shellcheck shell=sh
# Shared by the scripts that install what the tests and checks need.

# Outside target/, so that it outlives `cargo clean` and serves every checkout.
cache=${CTXVIEW_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ctxview-test}
PATH=$PATH:$cache/bin

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

have() {
    command -v "$1" >/dev/null 2>&1
}

# need PROGRAM PACKAGE: installs the Debian package if the program is missing and that takes no
# password, and otherwise says what to install.
need() {
    have "$1" && return
    if have apt-get; then
        if [ "$(id -u)" -eq 0 ]; then
            apt_install env "$2"
        elif sudo -n true 2>/dev/null; then
            apt_install sudo "$2"
        fi
    fi
    have "$1" || fail "$1 is missing. Install it (Debian and Ubuntu: sudo apt-get install $2) and run this again."
}

apt_install() {
    echo "installing $2" >&2
    "$1" apt-get update -qq >&2 || true
    "$1" DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$2" >&2 || true
}

conda_command() {
    command -v micromamba || command -v mamba || command -v conda
}

# cross TARGET: from here on, cargo can compile for that target. Where rustup cannot add it, a second
# toolchain comes from conda-forge, which has these targets for only some versions.
cross() {
    [ -d "$(rustc --print target-libdir --target "$1")" ] && return
    toolchain=$cache/rust-1.96.0
    if [ ! -d "$toolchain/lib/rustlib/$1" ]; then
        rustup target add "$1" >/dev/null 2>&1 && return
        conda=$(conda_command) || fail "Rust's library for $1 is missing. Run: rustup target add $1"
        if [ -d "$toolchain/conda-meta" ]; then verb=install; else verb=create; fi
        CONDA_OVERRIDE_WIN=10 CONDA_OVERRIDE_OSX=15 "$conda" $verb --quiet --yes --prefix "$toolchain" \
            --channel conda-forge rust=1.96.0 "rust-std-$1=1.96.0" >&2
    fi
    export PATH="$toolchain/bin:$PATH" CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}/cross"
}
