name: fauxlet scenarios
description: Runs fauxlet scenarios, each under a real Kubernetes control plane with fake nodes

inputs:
  paths:
    description: Scenario files or folders, one a line
    default: ""
  explore:
    description: A time for which to explore the one file in paths, in place of testing it
    default: ""
  kubernetes:
    description: The control plane's version, in quotes, for cases that set none
    default: ""
  kubeconfig:
    description: A cluster to use instead of a control plane for each case
    default: ""
  jobs:
    description: How many cases or trials run at once
    default: ""
  junit:
    description: Where to write a JUnit report
    default: ""

runs:
  using: composite
  steps:
  - id: source
    shell: bash
    run: '"$GITHUB_ACTION_PATH/scripts/action.sh" key'
  - id: cache
    uses: actions/cache/restore@v4
    with:
      path: ${{ runner.temp }}/fauxlet/bin
      key: fauxlet-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
  - if: steps.cache.outputs.cache-hit != 'true'
    shell: bash
    run: '"$GITHUB_ACTION_PATH/scripts/action.sh" build'
  # Saved now, so that a failing scenario does not cost the next run a build.
  - if: steps.cache.outputs.cache-hit != 'true'
    uses: actions/cache/save@v4
    with:
      path: ${{ runner.temp }}/fauxlet/bin
      key: ${{ steps.cache.outputs.cache-primary-key }}
  - shell: bash
    run: '"$GITHUB_ACTION_PATH/scripts/action.sh" test'
    env:
      INPUT_EXPLORE: ${{ inputs.explore }}
      INPUT_PATHS: ${{ inputs.paths }}
      INPUT_KUBERNETES: ${{ inputs.kubernetes }}
      INPUT_KUBECONFIG: ${{ inputs.kubeconfig }}
      INPUT_JOBS: ${{ inputs.jobs }}
      INPUT_JUNIT: ${{ inputs.junit }}
