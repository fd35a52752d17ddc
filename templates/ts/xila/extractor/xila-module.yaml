id: my-plugin
kind: extractor
version: 0.1.0
schema: xila/v1
description: Opens files that hold base64
consumes: [text]
runtime:
  type: exec
  command: [node, dist/main.js]
