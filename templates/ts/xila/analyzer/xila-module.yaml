id: my-plugin
kind: analyzer
version: 0.1.0
schema: xila/v1
description: Finds files that say they must not ship
consumes: [text]
runtime:
  type: exec
  command: [node, dist/main.js]
