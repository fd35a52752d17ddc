id: "my-plugin"
kind: reporter
version: 0.1.0
schema: xila/v1
description: Writes the report as a Markdown checklist
runtime:
  type: exec
  command: [./bin/module]
