id: my-plugin
kind: detector
version: 0.1.0
schema: xila/v1
description: Fails a build with many findings in one file
produces: [assessment]
runtime:
  type: exec
  command: [python3, main.py]
