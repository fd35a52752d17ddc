id: my-plugin
kind: reporter
version: 0.1.0
schema: xila/v1
description: Writes the findings as CSV
produces: [report]
runtime:
  type: exec
  command: [python3, main.py]
