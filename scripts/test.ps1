# Sets up, builds if needed, and runs the tests. The arguments go to ctest.
. "$PSScriptRoot/setup.ps1"
Invoke-Built all (Join-Path $Tools 'ctest.exe') (@('--test-dir', $BuildFolder, '--output-on-failure', '--no-tests=error') + $args)
