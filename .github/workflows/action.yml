name: action

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  examples:
    name: Run the examples through the action
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
    - uses: actions/checkout@v5
    - uses: ./
      with:
        paths: |
          scenarios/demo.yaml
          scenarios/examples
        jobs: 2
        junit: report.xml
