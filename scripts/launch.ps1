# scripts/launch for PowerShell: finds the ctxview binary, and runs a hook with it.
# A hook always exits 0, so any other outcome is that of a binary that cannot run on this machine.

# In a turn of the mod's the binary has nothing to say. A nested session inherits the variable.
$isTheMods = $env:CTXVIEW_MOD_SESSION -and $env:CTXVIEW_MOD_SESSION -eq $env:CLAUDE_CODE_SESSION_ID
if ($isTheMods -and $args[1] -eq 'post-tool-use') { return }

$root = $env:CLAUDE_PLUGIN_ROOT
$ending = if ($env:OS -eq 'Windows_NT') { '.exe' } else { '' }
$ofSetup = Get-Content -LiteralPath "$root/binary-path" -Encoding UTF8 -TotalCount 1 -ErrorAction Ignore
$folders = @("$env:CLAUDE_PLUGIN_DATA/bin") + $env:PATH.Split([IO.Path]::PathSeparator) + "$HOME/.cargo/bin"
$installed = $folders | ForEach-Object { "$_/ctxview$ending" }

foreach ($binary in @($env:CTXVIEW_BIN, "$root/libexec/ctxview$ending", $ofSetup) + $installed) {
    # A relative entry would run whatever the project holds under that name.
    if ($binary -notmatch '^([a-z]:)?[\\/].+[\\/]' -or -not [IO.File]::Exists($binary)) { continue }
    try {
        & $binary @args
        if ($?) { break }
    } catch {
        continue
    }
}
