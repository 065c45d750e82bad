# The .deb. deb.go fills in the variables, and lays the files out under usr/.
name: tasks
arch: ${ARCH}
version: ${VERSION}
version_schema: none
maintainer: ${MAINTAINER}
section: utils
priority: optional
suggests: [git]
description: |
  run commands and agents in the background, with no daemon
  It keeps each task's output and exit code, queues tasks, and stops a task
  together with every process that it started.
contents:
  - {src: usr, dst: /usr, type: tree}
