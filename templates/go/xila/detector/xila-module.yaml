id: "my-plugin"
kind: detector
version: 0.1.0
schema: xila/v1
description: Warns of addresses that use plain HTTP
produces: [assessment]
runtime:
  type: exec
  command: [./bin/module]
