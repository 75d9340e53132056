name: Release

on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, platform: linux-amd64 }
          - { runner: ubuntu-24.04-arm, platform: linux-arm64 }
          - { runner: macos-15, platform: darwin-arm64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: write
    env:
      FILE: karpenter-capi-rig-${{ matrix.platform }}.tar.gz
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      # No cache: what is published is built from source.
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7
        with:
          node-version: 20
          package-manager-cache: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7
        with:
          go-version-file: go/go.mod
          cache: false
      - run: npm ci --ignore-scripts --omit=dev
      - run: node bin/rig.js setup helm kind relay && node bin/rig.js bundle "$FILE"
      - run: gh release upload --clobber "$GITHUB_REF_NAME" "$FILE"
        env:
          GH_TOKEN: ${{ github.token }}
