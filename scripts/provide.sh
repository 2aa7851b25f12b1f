# shellcheck shell=sh disable=SC2154 # root, data and need come from scripts/launch.
# The launcher's slow half: sees to it that there is a binary as new as the plugin, building one if
# something needs it, and says what the user needs to know.
#
#   launch --locate [NEED]   prints three lines, for the mod: the binary, `building`, and a notice.
#                            Any of them may be empty. NEED is what needs the binary, in words.
#   launch --build           the build itself, which the other forms start in the background.

version=$(sed -n 's/^ *"version": *"\([^"]*\)".*/\1/p' "$root/.claude-plugin/plugin.json")
lock=$data/build.lock
log=$data/build.log
failed=$data/build-failed-$version.log

# Succeeds if the binary's version is the plugin's or a later one. Notes the first that is older,
# and the first that does not run.
# shellcheck disable=SC2317 # with_a_binary calls it.
is_current() {
    if ! found=$("$binary" --version 2>/dev/null </dev/null); then
        unfit=${unfit:-$binary}
        return 1
    fi
    found=${found##* }
    [ "$found" = "$version" ] && return
    oldest=$(printf '%s\n' "$version" "$found" | sort -s -t. -k1,1n -k2,2n -k3,3n | head -n 1)
    [ "$oldest" = "$version" ] && return
    [ -n "$older" ] || older=$binary older_version=$found
    # The user's own choice stands.
    [ "$binary" = "${CTXVIEW_BIN:-}" ]
}

find_cargo() {
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    command -v cargo >/dev/null
}

# Clears away a dead build's lock. After a restart of the machine its id may be another process's,
# so a lock also expires.
is_building() {
    builder=$(cat "$lock" 2>/dev/null) || return
    if [ -z "$(find "$lock" -mmin +120 2>/dev/null)" ]; then
        [ -z "$builder" ] || kill -0 "$builder" 2>/dev/null && return
    fi
    rm -f "$lock"
    return 1
}

build() {
    (set -C && echo $$ >"$lock") || exit 0
    # Away from the project, whose toolchain and Cargo settings are not meant for this.
    cd "$root" && find_cargo || exit 0
    if nice -n 19 cargo install --locked --force --no-track --profile plugin --path . --root "$data" \
        --target-dir "$data/build" >"$log" 2>&1; then
        rm -f "$log" "$data"/build-failed-*
    elif [ $? -gt 128 ]; then
        # Interrupted, not failed: the next session goes on from what is built.
        rm -f "$lock"
        exit 0
    else
        mv "$log" "$failed"
    fi
    rm -rf "$data/build" "$lock"
}

start_build() {
    # The client ends a hook's process group, and waits for whoever holds its output.
    if command -v setsid >/dev/null; then
        # Linux may share the CPU out by session first, and then `nice` counts only within one.
        # shellcheck disable=SC2016
        setsid sh -c 'echo 19 >/proc/self/autogroup; exec sh "$0" --build' "$root/scripts/launch" &
    else
        (set -m && nohup sh "$root/scripts/launch" --build &)
    fi </dev/null >/dev/null 2>&1
}

# Sets `binary`, `state` and `notice`.
provide() {
    state='' notice='' older='' unfit=''
    if [ -f "$root/libexec/ctxview" ] && [ ! -x "$root/libexec/ctxview" ]; then
        chmod +x "$root/libexec/ctxview" 2>/dev/null
    fi
    if with_a_binary is_current && [ "$binary" != "$older" ]; then
        # An old build of ours must not hide a newer one that the user has installed.
        [ "$older" != "$data/bin/ctxview" ] || rm -f "$data/bin/ctxview" "$data/bin/ctxview.exe"
        return
    fi
    binary=$older
    [ -n "$need" ] || [ "$1" = hook ] || return

    if [ -n "$older" ]; then
        problem="$older is version $older_version, older than the plugin's $version"
    elif [ -n "$unfit" ]; then
        problem="$unfit does not run"
    elif [ -n "$need" ]; then
        problem="$need needs the ctxview program"
    else
        problem="the ctxview program is gone"
    fi
    mkdir -p "$data" 2>/dev/null
    if [ -n "$binary" ] && [ "$binary" = "${CTXVIEW_BIN:-}" ]; then
        remedy="Update it, or unset CTXVIEW_BIN."
    elif [ -e "$root/binary-path" ]; then
        remedy="Install ctxview, then run \`ctxview setup\` again."
    elif [ -e "$root/libexec" ] || [ ! -e "$root/Cargo.toml" ]; then
        remedy="Install the release for this machine, or put ctxview on PATH."
    elif [ -e "$failed" ]; then
        remedy="The build failed: see $failed, and delete that file to try again."
    elif ! (find_cargo); then
        remedy="Install Rust (rustup.rs) and the plugin builds it, or put a release's ctxview on PATH."
    elif [ ! -w "$data" ]; then
        remedy="It cannot be built, since $data is not writable."
    else
        is_building || start_build
        state=building
        remedy="Building it with Cargo in the background, once; this takes a few minutes."
    fi
    notice="ctxview: $problem. $remedy"
}

case $1 in
    --build) build ;;
    --locate)
        need=${2:-}
        provide "$1"
        if [ -n "$binary" ] && command -v cygpath >/dev/null; then binary=$(cygpath -m "$binary"); fi
        printf '%s\n' "$binary" "$state" "$notice"
        ;;
    hook)
        provide "$1"
        [ -z "$binary" ] || exec "$binary" "$@"
        notice=$(printf %s "$notice" | tr -d '\000-\037' | sed 's/[\\"]/\\&/g')
        printf '{"systemMessage":"%s"}\n' "$notice"
        ;;
    *)
        need="\`ctxview $1\`"
        provide "$1"
        [ -z "$binary" ] || exec "$binary" "$@"
        printf '%s\n' "$notice" >&2
        exit 1
        ;;
esac
exit 0
