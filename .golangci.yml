version: "2"

run:
  build-tags: [crashpoints]

linters:
  enable:
    - copyloopvar
    - errorlint
    - forbidigo
    - gocritic
    - gocyclo
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - wastedassign
  settings:
    forbidigo:
      forbid:
        - pattern: ^(syscall|unix)\.Kill$|^tea\.Suspend$
          msg: signal through package proc, which refuses pid 0, pid 1 and process groups
        - pattern: ^tea\.Exec(Process)?$
          msg: the screen can freeze afterwards; quit the program and run it again
    gocyclo:
      min-complexity: 22
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path: ^exec/proc/

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
