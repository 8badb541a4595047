# Sets up, builds if needed, and runs `bench` with these arguments.
. "$PSScriptRoot/setup.ps1"
Invoke-Built programs (Join-Path $BuildFolder 'bin/bench.exe') $args
