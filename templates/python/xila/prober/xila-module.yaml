id: my-plugin
kind: prober
version: 0.1.0
schema: xila/v1
description: Finds servers that give away their version
produces: [finding]
runtime:
  type: exec
  command: [python3, main.py]
permissions:
  network: true
