id: my-plugin
kind: extractor
version: 0.1.0
schema: xila/v1
description: Opens xz files
consumes: [binary]
produces: [component]
runtime:
  type: exec
  command: [python3, main.py]
permissions:
  # Components over 32 MiB come as files.
  filesystem: read-only-input
