id: stored
kind: analyzer
version: 0.1.0
schema: xila/v1
description: Has every field
consumes: [text]
produces: [finding, signal]
runtime:
  type: exec
  command: [node, main.js]
  timeout: 1m30s
  env: {STRICT: "1"}
permissions:
  network: true
  filesystem: read-only-input
  secrets: [API_TOKEN]
  exec: true
