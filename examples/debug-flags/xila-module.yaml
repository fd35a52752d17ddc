id: debug-flags
kind: analyzer
version: 0.1.0
schema: xila/v1
description: Finds debug switches left on in configuration
consumes: [config-file]
produces: [finding]
runtime:
  type: exec
  command: [node, main.js]
  timeout: 10s
