id: my-plugin
kind: detector
version: 0.1.0
schema: xila/v1
description: Fails a build that has a critical finding
runtime:
  type: exec
  command: [node, dist/main.js]
