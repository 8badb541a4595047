# Dot-sourced by bench.ps1 and test.ps1: installs dependencies, configures and builds with MSVC.
# It needs Visual Studio 2022 or its Build Tools with C++, and micromamba, mamba or conda.
#
#   BENCH_CMAKE_ARGS    more arguments for CMake, split at spaces
#   BENCH_CUSTOM_FLAGS  the compiler flags of eigen-custom, such as /arch:AVX2

$Root = Split-Path -Parent $PSScriptRoot
$Prefix = Join-Path $Root '.deps/conda'
$Tools = Join-Path $Prefix 'Library/bin'
$BuildFolder = Join-Path $Root 'build/msvc'

function Write-Note([string]$Text) { [Console]::Error.WriteLine("trainbench: $Text") }

function Stop-Setup([string]$Text) {
  Write-Note $Text
  exit 2
}

# Runs a program, and shows its output only if it fails.
function Invoke-Quietly([string]$Program, [string[]]$Words) {
  $global:LASTEXITCODE = 127
  $output = & $Program @Words 2>&1 | ForEach-Object { "$_" }
  if ($global:LASTEXITCODE -eq 0) { return }
  $output | ForEach-Object { [Console]::Error.WriteLine($_) }
  Stop-Setup "failed: $Program $Words"
}

function Test-Stamp([string]$File, [string]$Text) {
  (Test-Path -LiteralPath $File) -and ((Get-Content -Raw -Encoding UTF8 -LiteralPath $File) -ceq $Text)
}

function Write-Stamp([string]$File, [string]$Text) {
  Set-Content -NoNewline -Encoding UTF8 -LiteralPath $File -Value $Text
}

function Install-Dependencies {
  $wanted = Get-Content -Raw -LiteralPath (Join-Path $Root 'environment-windows.yml')
  $stamp = Join-Path $Prefix '.made-from'
  if (Test-Stamp $stamp $wanted) { return }
  # The first two are set by a shell that conda or mamba has initialised.
  $tool = @($env:MAMBA_EXE, $env:CONDA_EXE, 'micromamba', 'mamba', 'conda') | Where-Object { $_ } |
    ForEach-Object { Get-Command $_ -CommandType Application -ErrorAction Ignore } | Select-Object -First 1
  if (-not $tool) { Stop-Setup 'there is no micromamba, mamba or conda on the PATH; install Miniforge' }
  Write-Note "installing the packages of environment-windows.yml into $Prefix"
  if (Test-Path -LiteralPath $Prefix) { Remove-Item -Recurse -Force -LiteralPath $Prefix }
  $packages = [regex]::Matches(($wanted -split 'dependencies:')[1], '- (\S+)') | ForEach-Object { $_.Groups[1].Value }
  Invoke-Quietly $tool.Source (@('create', '--yes', '--prefix', $Prefix, '--override-channels', '--channel', 'conda-forge') + $packages)
  Write-Stamp $stamp $wanted
}

function Enter-VisualStudio {
  if ($env:VSCMD_ARG_TGT_ARCH -eq 'x64') { return }
  $finder = "${env:ProgramFiles(x86)}\Microsoft Visual Studio\Installer\vswhere.exe"
  $studio = if (Test-Path -LiteralPath $finder) {
    & $finder -latest -products '*' -requires Microsoft.VisualStudio.Component.VC.Tools.x86.x64 -property installationPath
  }
  if (-not $studio) { Stop-Setup 'no Visual Studio with C++ was found; install the Build Tools with "Desktop development with C++"' }
  Import-Module (Join-Path $studio 'Common7\Tools\Microsoft.VisualStudio.DevShell.dll')
  Enter-VsDevShell -VsInstallPath $studio -SkipAutomaticLocation -DevCmdArguments '-arch=x64 -host_arch=x64 -no_logo' | Out-Null
}

function Build-Target([string]$Target) {
  Install-Dependencies
  Enter-VisualStudio
  $words = @('-S', $Root, '-B', $BuildFolder, '--preset', 'msvc', "-DCMAKE_MAKE_PROGRAM=$(Join-Path $Tools 'ninja.exe')")
  $words += -split "$env:BENCH_CMAKE_ARGS"
  if ($env:BENCH_CUSTOM_FLAGS) { $words += "-DBENCH_CUSTOM_FLAGS=$env:BENCH_CUSTOM_FLAGS" }
  $stamp = Join-Path $BuildFolder '.configured'
  if (-not (Test-Stamp $stamp "$words")) {
    Write-Note "configuring and building in $BuildFolder, which takes several minutes"
    Invoke-Quietly (Join-Path $Tools 'cmake.exe') $words
    Get-Content -LiteralPath (Join-Path $BuildFolder 'configure-findings.txt') -ErrorAction Ignore | ForEach-Object { Write-Note $_ }
    Write-Stamp $stamp "$words"
  }
  Invoke-Quietly (Join-Path $Tools 'ninja.exe') @('-C', $BuildFolder, $Target)
}

# Builds, runs the program, and exits with its code. A script's changes to variables would stay in the
# user's session, so they are undone.
function Invoke-Built([string]$Target, [string]$Program, [object[]]$Words) {
  $before = [Environment]::GetEnvironmentVariables()
  try {
    Build-Target $Target
    # Last, for MS-MPI alone: the programs have their other DLLs beside them.
    $env:PATH += [IO.Path]::PathSeparator + $Tools
    # PowerShell makes a list of a,b.
    $joined = @($Words | ForEach-Object { $_ -join ',' })
    & $Program @joined
    exit $LASTEXITCODE
  } finally {
    foreach ($name in @([Environment]::GetEnvironmentVariables().Keys)) {
      if ($before.Contains($name)) { Set-Item -LiteralPath "env:$name" $before[$name] } else { Remove-Item -LiteralPath "env:$name" }
    }
  }
}
