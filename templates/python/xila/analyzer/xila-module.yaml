id: my-plugin
kind: analyzer
version: 0.1.0
schema: xila/v1
description: Finds text that is marked as not for release
consumes: [text]
produces: [finding]
runtime:
  type: exec
  command: [python3, main.py]
permissions:
  # Components over 32 MiB come as files.
  filesystem: read-only-input
