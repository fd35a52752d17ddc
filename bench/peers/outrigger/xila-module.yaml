id: bench
kind: analyzer
version: 0.1.0
schema: xila/v1
runtime:
  type: exec
  command: [node, analyzer.js]
