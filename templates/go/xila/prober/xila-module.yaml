id: "my-plugin"
kind: prober
version: 0.1.0
schema: xila/v1
description: Checks whether a site serves its Git repository
produces: [finding]
runtime:
  type: exec
  command: [./bin/module]
permissions:
  network: true
