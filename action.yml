name: Test a Karpenter provider on Cluster API
description: Builds a disposable Cluster API world, tests a Karpenter provider in it, and destroys it.

inputs:
  provider:
    description: A checkout that holds the built provider, a binary or an image.
    required: true
  runtime:
    description: process (the default) or kind.
  crds:
    description: The provider's CRDs, if it is no checkout.
  rbac:
    description: The provider's service account, roles and bindings, if it is no checkout.
  chart:
    description: The provider's Helm chart, in place of rbac.
  values:
    description: Values for that chart.
  kubemark:
    description: A checkout or an image of upstream's Kubemark controller.
  tests:
    description: Scenarios, or files and folders of your own, separated by commas. The default is contract,races,scale,core.
  nodes:
    description: How many nodes the scale test asks for.
  specs:
    description: quick (the default) or all.
  focus:
    description: Run the specs that match this regular expression.
  skip:
    description: Leave out the specs that match this regular expression.
  suite:
    description: A folder of core's test/suites. The default is $TEST_SUITE, or regression.
  core-version:
    description: The suite's release. The default is the provider's.
  core-dir:
    description: A checkout of core to take the suite from. The default is $KARPENTER_CORE_DIR.
  expect:
    description: A file of the provider's known bugs.
  parallel:
    description: How many stacks to spread the specs over.
  shard:
    description: This job's share of the specs, as I/N.
  blame:
    description: true reruns each failure, in turn with the reference provider.
  against:
    description: A second provider, such as a checkout of the base branch, to compare with.
  upgrade-from:
    description: An earlier provider, such as a checkout of your last release, for the scenario upgrade.
  kubernetes-version:
    description: 1.34, 1.35 (the default) or 1.36, or a patch of one.
  cluster-api-version:
    description: 1.12, 1.13 (the default) or 1.14, or a patch of one.
  bundle:
    description: The path or URL of a bundle of the rig's built programs, which spares compiling them.
  args:
    description: Other flags of rig run, one to a line.
  artifact:
    description: The name of the uploaded reports. The default is the stack's.

outputs:
  verdict:
    description: pass, fail or error.
    value: ${{ steps.summarise.outputs.verdict }}
  reports:
    description: The folder that holds the reports.
    value: ${{ steps.begin.outputs.out }}

runs:
  using: composite
  steps:
    - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7
      with:
        node-version: 20
        package-manager-cache: false
    - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7
      with:
        go-version-file: ${{ github.action_path }}/go/go.mod
        cache: false
    - name: Install the rig
      shell: bash
      run: npm ci --ignore-scripts --omit=dev --prefix "$GITHUB_ACTION_PATH"
    - name: Check the inputs
      id: begin
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
      run: |
        node "$GITHUB_ACTION_PATH/bin/rig.js" github begin
        node "$GITHUB_ACTION_PATH/bin/rig.js" github restore-keys
    - name: Restore the built programs
      id: restore
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6
      with:
        path: ${{ runner.temp }}/rig-cache
        key: ${{ steps.begin.outputs.stack }}
        restore-keys: ${{ steps.begin.outputs.keys }}

    - name: Up, test, report, destroy
      shell: bash
      env:
        INPUTS: ${{ toJSON(inputs) }}
        STACK: ${{ steps.begin.outputs.stack }}
        OUT: ${{ steps.begin.outputs.out }}
        RIG_CACHE: ${{ runner.temp }}/rig-cache
        RIG_BUNDLE: ${{ inputs.bundle }}
        # setup-go exports `local`, and the suite of a newer core may need a newer Go.
        GOTOOLCHAIN: auto
      run: exec node "$GITHUB_ACTION_PATH/bin/rig.js" github run

    - name: Destroy what a cancelled run left
      if: always() && steps.begin.outcome == 'success'
      shell: bash
      env:
        STACK: ${{ steps.begin.outputs.stack }}
        RIG_CACHE: ${{ runner.temp }}/rig-cache
      run: node "$GITHUB_ACTION_PATH/bin/rig.js" github destroy
    - name: Write the summary
      id: summarise
      if: always() && steps.begin.outcome == 'success'
      shell: bash
      env:
        OUT: ${{ steps.begin.outputs.out }}
        RIG_CACHE: ${{ runner.temp }}/rig-cache
      run: |
        node "$GITHUB_ACTION_PATH/bin/rig.js" github summarise
        node "$GITHUB_ACTION_PATH/bin/rig.js" github save-key
    - name: Upload the reports
      if: always() && steps.begin.outcome == 'success'
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ inputs.artifact || steps.begin.outputs.stack }}
        path: ${{ steps.begin.outputs.out }}
        overwrite: true
    - name: Save the built programs
      if: always() && steps.summarise.outputs.key != steps.restore.outputs.cache-matched-key
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6
      with:
        path: ${{ runner.temp }}/rig-cache
        key: ${{ steps.summarise.outputs.key }}
