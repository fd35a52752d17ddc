id: my-plugin
kind: prober
version: 0.1.0
schema: xila/v1
description: Checks that a target answers with success
runtime:
  type: exec
  command: [node, dist/main.js]
permissions:
  network: true
