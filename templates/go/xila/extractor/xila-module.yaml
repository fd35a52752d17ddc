id: "my-plugin"
kind: extractor
version: 0.1.0
schema: xila/v1
description: Unpacks the sources that a source map carries
consumes: [source-map]
produces: [component]
runtime:
  type: exec
  command: [./bin/module]
permissions:
  filesystem: read-only-input
