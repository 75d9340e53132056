name: Weekly

on:
  schedule:
    - cron: "0 6 * * 6"
  workflow_dispatch:
    inputs:
      suite:
        description: A folder of core's test/suites
        default: regression
      core-repository:
        description: A fork of Karpenter core to take the suite from, as owner/name
      core-ref:
        description: Its branch, tag or commit

permissions:
  contents: read

jobs:
  test-all:
    runs-on: ubuntu-24.04
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          # One test makes a stack with an earlier release.
          fetch-depth: 0
      - uses: ./.github/actions/toolchain
      - run: make test-all

  faults:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./
        with:
          provider: self-test
          tests: faults
          artifact: faults

  soak:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./
        with:
          provider: self-test
          tests: soak
          # With no --seed, each run draws a new one.
          args: |
            --soak-minutes=45
            --shrink-minutes=30
          artifact: soak

  versions:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        kubernetes: ["1.34", "1.35", "1.36"]
        cluster-api: ["1.12", "1.13", "1.14"]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./
        with:
          provider: self-test
          upgrade-from: self-test
          kubernetes-version: ${{ matrix.kubernetes }}
          cluster-api-version: ${{ matrix.cluster-api }}
          artifact: versions-${{ matrix.kubernetes }}-${{ matrix.cluster-api }}

  suite:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      TEST_SUITE: ${{ inputs.suite }}
      KARPENTER_CORE_DIR: ${{ (inputs.core-repository || inputs.core-ref) && 'core' || '' }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - if: env.KARPENTER_CORE_DIR
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ inputs.core-repository || 'kubernetes-sigs/karpenter' }}
          ref: ${{ inputs.core-ref }}
          path: core
          persist-credentials: false
      - uses: ./
        with:
          provider: self-test
          specs: all
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          blame: true
          args: --timeout=130
          artifact: shard-${{ matrix.shard }}

  merge:
    needs: suite
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    env:
      OUT: merged
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7
        with:
          node-version: 20
      - run: npm ci --ignore-scripts --omit=dev
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: shard-*
          path: shards
      - run: npx rig merge shards/* --out "$OUT"
      - if: ${{ !cancelled() }}
        run: npx rig github summarise
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: merged
          path: merged
          overwrite: true
