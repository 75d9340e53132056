name: Toolchain
description: Node, Go, the packages, and the programs that an earlier run of the rig's action built.

runs:
  using: composite
  steps:
    - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7
      with:
        node-version: 20
    - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7
      with:
        go-version-file: go/go.mod
        cache-dependency-path: go/go.sum
    - id: keys
      shell: bash
      run: |
        npm ci --ignore-scripts
        echo "RIG_CACHE=$RUNNER_TEMP/rig-cache" >>"$GITHUB_ENV"
        npx rig github restore-keys
    - uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6
      with:
        path: ${{ runner.temp }}/rig-cache
        key: any
        restore-keys: ${{ steps.keys.outputs.keys }}
