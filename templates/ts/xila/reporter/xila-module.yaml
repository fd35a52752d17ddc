id: my-plugin
kind: reporter
version: 0.1.0
schema: xila/v1
description: Writes each finding as a line of JSON
runtime:
  type: exec
  command: [node, dist/main.js]
